#include "libpmpi/interpose/imports.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static bool find_in_table(struct loaded module, int table, int size, size_t first,
                          bool (*visit)(struct imported, void *), void *context)
{
    const ElfW(Sym) *symbols = loaded_table(module, DT_SYMTAB);
    const char *names = loaded_table(module, DT_STRTAB);
    const ElfW(Rela) *relocations = loaded_table(module, table);
    size_t count = loaded_value(module, size) / sizeof *relocations;
    for (size_t i = first; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        struct imported import = {
            names + symbol->st_name, loaded_address(module, relocations[i].r_offset),
            ELF64_ST_BIND(symbol->st_info) == STB_WEAK, (uint32_t)(symbol - symbols)};
        if (symbol->st_name && symbol->st_shndx == SHN_UNDEF && visit(import, context))
            return true;
    }
    return false;
}

bool imports_find(struct loaded module, bool (*visit)(struct imported, void *context),
                  void *context)
{
    size_t nameless = loaded_value(module, DT_RELACOUNT);
    return find_in_table(module, DT_JMPREL, DT_PLTRELSZ, 0, visit, context) ||
           find_in_table(module, DT_RELA, DT_RELASZ, nameless, visit, context);
}

static bool has_name(struct imported import, void *name)
{
    return strcmp(import.name, name) == 0;
}

bool imports_include(struct loaded module, const char *name)
{
    return imports_find(module, has_name, (void *)name);
}

static const void *after(const void *record, size_t bytes)
{
    return bytes ? (const char *)record + bytes : NULL;
}

const char *imports_version(struct loaded module, struct imported import)
{
    const ElfW(Versym) *versions = loaded_table(module, DT_VERSYM);
    const ElfW(Verneed) *file = versions ? loaded_table(module, DT_VERNEED) : NULL;
    for (; file; file = after(file, file->vn_next))
        for (const ElfW(Vernaux) *version = after(file, file->vn_aux); version;
             version = after(version, version->vna_next))
            if (version->vna_other == versions[import.symbol])
                return (const char *)loaded_table(module, DT_STRTAB) + version->vna_name;
    return "";
}

/* Undefined symbols come before those that a GNU hash table lists. */
bool imports_may_start_with(struct loaded module, const char *prefix)
{
    const uint32_t *hash_table = loaded_table(module, DT_GNU_HASH);
    const ElfW(Sym) *symbols = loaded_table(module, DT_SYMTAB);
    const char *names = loaded_table(module, DT_STRTAB);
    /* An executable may list an import too, and a table that lists nothing does not count them. */
    if (!hash_table || !*module.path || hash_table[1] <= 1)
        return true;
    for (uint32_t i = 1; i < hash_table[1]; i++) {
        const char *name = names + symbols[i].st_name;
        if ((*name | 0x20) == *prefix && strncasecmp(name, prefix, strlen(prefix)) == 0)
            return true;
    }
    return false;
}

/* After relocation the dynamic linker seals the pages that end inside this segment. */
static bool is_sealed(struct loaded module, uintptr_t page, size_t page_size)
{
    const ElfW(Phdr) *segment = loaded_segment(module, PT_GNU_RELRO);
    uintptr_t end = page + page_size - module.base;
    return segment && end > segment->p_vaddr && end <= segment->p_vaddr + segment->p_memsz;
}

bool imports_redirect(struct loaded module, struct imported import, uintptr_t function)
{
    size_t page_size = getauxval(AT_PAGESZ);
    char *page = (char *)import.slot - (uintptr_t)import.slot % page_size;
    bool sealed = is_sealed(module, (uintptr_t)page, page_size);
    const ElfW(Phdr) *segment = loaded_segment_at(module, (uintptr_t)import.slot);
    if (!segment || !(segment->p_flags & PF_W) ||
        (sealed && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0))
        return false;
    *import.slot = function;
    if (sealed)
        mprotect(page, page_size, PROT_READ);
    return true;
}
