#include "libpmpi/interpose/loaded.h"

#include <limits.h>
#include <stddef.h>

struct search {
    uintptr_t address;
    unsigned wanted, passed;
    struct loaded found;
};

bool loaded_holds(struct loaded module, uintptr_t address)
{
    for (unsigned i = 0; i < module.segment_count; i++) {
        const ElfW(Phdr) *segment = &module.segments[i];
        if (segment->p_type == PT_LOAD &&
            address - module.base - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

bool loaded_is_profiler(struct loaded module)
{
    return loaded_holds(module, (uintptr_t)loaded_holds);
}

static int try_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct loaded module = {info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum,
                            search->passed++};
    if (module.number != search->wanted && !loaded_holds(module, search->address))
        return 0;
    search->found = module;
    return 1;
}

struct loaded loaded_at(uintptr_t address)
{
    struct search search = {.address = address, .wanted = UINT_MAX};
    dl_iterate_phdr(try_module, &search);
    return search.found;
}

static _Atomic unsigned count_at_start;

/* Another library's constructor may call MPI before this runs. */
__attribute__((constructor)) static void count_once(void)
{
    struct search search = {.wanted = UINT_MAX};
    if (!count_at_start && !dl_iterate_phdr(try_module, &search))
        count_at_start = search.passed;
}

bool loaded_at_start(struct loaded module)
{
    count_once();
    return module.path && module.number < count_at_start;
}

struct loaded loaded_by_number(unsigned number)
{
    struct search search = {.wanted = number};
    dl_iterate_phdr(try_module, &search);
    return search.found;
}

const ElfW(Phdr) * loaded_segment(struct loaded module, uint32_t type)
{
    for (unsigned i = 0; i < module.segment_count; i++)
        if (module.segments[i].p_type == type)
            return &module.segments[i];
    return NULL;
}
