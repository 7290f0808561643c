/* The pointer to such a tool is hidden, so only the symbol table of the module's file names it. */
#include "libpmpi/ranges/nvtx_static.h"

#include "core/loaded.h"
#include "libpmpi/interpose/sections.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct search {
    struct loaded module;
    uintptr_t known; /* a function of the module's, which shows that the file is the right one */
    int file;
    ElfW(Shdr) symbols, names;
    bool has_known;
    nvtx_entry *tool;
};

static bool lies_in(struct loaded module, uintptr_t address, unsigned permission)
{
    const ElfW(Phdr) *segment = loaded_segment_at(module, address);
    return segment && segment->p_flags & permission;
}

static bool names_pointer(const struct search *search, const ElfW(Sym) * symbol)
{
    static const char wanted[] = NVTX_ENTRY "_fnptr";
    char name[sizeof wanted];
    return sections_read(search->file, search->names.sh_offset + symbol->st_name, name,
                         sizeof name) &&
           memcmp(name, wanted, sizeof name) == 0;
}

/* Few variables point to the module's own code, so few names are read. The others may be changing.
 */
__attribute__((no_sanitize("address", "thread"))) static bool consider(const ElfW(Sym) * symbol,
                                                                       void *context)
{
    struct search *search = context;
    nvtx_entry **pointer = loaded_address(search->module, symbol->st_value);
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    search->has_known |= type == STT_FUNC && (uintptr_t)pointer == search->known;
    if (type != STT_OBJECT || symbol->st_size != sizeof *pointer ||
        symbol->st_value % sizeof *pointer || !lies_in(search->module, (uintptr_t)pointer, PF_W))
        return false;
    nvtx_entry *function = *pointer;
    if (lies_in(search->module, (uintptr_t)function, PF_X) && names_pointer(search, symbol))
        search->tool = function;
    return false;
}

nvtx_entry *nvtx_static_tool(nvtx_get_table *get_table)
{
    struct search search = {.module = loaded_at((uintptr_t)get_table),
                            .known = (uintptr_t)get_table};
    const char *path = search.module.path;
    search.file = path ? open(*path ? path : "/proc/self/exe", O_RDONLY | O_CLOEXEC) : -1;
    if (search.file < 0)
        return NULL;
    if (sections_find(search.file, ".symtab", &search.symbols) &&
        sections_find(search.file, ".strtab", &search.names))
        sections_find_symbol(search.file, &search.symbols, 0, consider, &search);
    close(search.file);
    return search.has_known ? search.tool : NULL;
}
