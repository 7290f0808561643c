#include "libpmpi/interpose/imports.h"

#include <stdint.h>

static uintptr_t dynamic_value(const struct link_map *module, int tag)
{
    const ElfW(Dyn) *entry = module->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* On most processors the dynamic linker has already added the module's address. */
static void *address_in(const struct link_map *module, uintptr_t value)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (void *)(value < module->l_addr ? value + module->l_addr : value);
}

static bool find_in_table(const struct link_map *module, int table, int size, size_t first,
                          bool (*visit)(struct imported, void *), void *context)
{
    const ElfW(Sym) *symbols = address_in(module, dynamic_value(module, DT_SYMTAB));
    const char *names = address_in(module, dynamic_value(module, DT_STRTAB));
    const ElfW(Rela) *relocations = address_in(module, dynamic_value(module, table));
    size_t count = dynamic_value(module, size) / sizeof *relocations;
    for (size_t i = first; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        struct imported import = {names + symbol->st_name,
                                  address_in(module, module->l_addr + relocations[i].r_offset)};
        if (symbol->st_name && symbol->st_shndx == SHN_UNDEF && visit(import, context))
            return true;
    }
    return false;
}

bool imports_find(const struct link_map *module, bool (*visit)(struct imported, void *context),
                  void *context)
{
    size_t nameless = dynamic_value(module, DT_RELACOUNT);
    return find_in_table(module, DT_JMPREL, DT_PLTRELSZ, 0, visit, context) ||
           find_in_table(module, DT_RELA, DT_RELASZ, nameless, visit, context);
}
