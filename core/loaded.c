#include "core/loaded.h"

#include "core/mpi_library.h"

#include <stddef.h>
#include <string.h>

struct search {
    bool (*test)(struct loaded, void *);
    void *context;
    unsigned passed;
    struct loaded found;
};

static _Atomic unsigned count_at_start;

static int try_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct loaded module = {info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum,
                            search->passed++};
    if (!search->test || !search->test(module, search->context))
        return 0;
    search->found = module;
    return 1;
}

struct loaded loaded_find(bool (*test)(struct loaded, void *context), void *context)
{
    struct search search = {.test = test, .context = context};
    dl_iterate_phdr(try_module, &search);
    return search.found;
}

const ElfW(Phdr) * loaded_segment_at(struct loaded module, uintptr_t address)
{
    for (unsigned i = 0; i < module.segment_count; i++) {
        const ElfW(Phdr) *segment = &module.segments[i];
        if (segment->p_type == PT_LOAD &&
            address - module.base - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static bool holds(struct loaded module, void *address)
{
    return loaded_holds(module, *(uintptr_t *)address);
}

struct loaded loaded_at(uintptr_t address)
{
    return address ? loaded_find(holds, &address) : (struct loaded){0};
}

static bool is_any(struct loaded module, void *unused)
{
    (void)module, (void)unused;
    return true;
}

struct loaded loaded_executable(void)
{
    return loaded_find(is_any, NULL);
}

struct loaded loaded_profiler(void)
{
    return loaded_at((uintptr_t)loaded_find);
}

bool loaded_is_profiler(struct loaded module)
{
    return loaded_holds(module, (uintptr_t)loaded_find);
}

bool loaded_is_mpi(struct loaded module)
{
    return module.path && library_is_mpi(basename(module.path));
}

static int count_changes(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = info->dlpi_adds + info->dlpi_subs;
    return 1;
}

uint64_t loaded_generation(void)
{
    uint64_t count = 0;
    dl_iterate_phdr(count_changes, &count);
    return count + 1;
}

/* Another library's constructor may call MPI before this runs. */
__attribute__((constructor)) static void count_once(void)
{
    struct search search = {0};
    if (!count_at_start && !dl_iterate_phdr(try_module, &search))
        count_at_start = search.passed;
}

bool loaded_at_start(struct loaded module)
{
    count_once();
    return module.path && module.number < count_at_start;
}

const ElfW(Phdr) * loaded_segment(struct loaded module, uint32_t type)
{
    for (unsigned i = 0; i < module.segment_count; i++)
        if (module.segments[i].p_type == type)
            return &module.segments[i];
    return NULL;
}

void *loaded_address(struct loaded module, uintptr_t offset)
{
    return (void *)(module.base + offset); // NOLINT(performance-no-int-to-ptr)
}

static const ElfW(Dyn) * dynamic_section(struct loaded module)
{
    static const ElfW(Dyn) empty = {.d_tag = DT_NULL};
    const ElfW(Phdr) *segment = loaded_segment(module, PT_DYNAMIC);
    return segment ? loaded_address(module, segment->p_vaddr) : &empty;
}

uintptr_t loaded_value(struct loaded module, int tag)
{
    const ElfW(Dyn) *entry = dynamic_section(module);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* In most modules the dynamic linker has already added the module's address. */
void *loaded_table(struct loaded module, int tag)
{
    uintptr_t value = loaded_value(module, tag);
    return value ? loaded_address(module, value < module.base ? value : value - module.base) : NULL;
}

static const char *name_at(struct loaded module, uintptr_t offset)
{
    return (const char *)loaded_table(module, DT_STRTAB) + offset;
}

const char *loaded_soname(struct loaded module)
{
    uintptr_t offset = loaded_value(module, DT_SONAME);
    return offset ? name_at(module, offset) : NULL;
}

bool loaded_needs(struct loaded module, bool (*test)(const char *name, void *context),
                  void *context)
{
    for (const ElfW(Dyn) *entry = dynamic_section(module); entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && test(name_at(module, entry->d_un.d_val), context))
            return true;
    return false;
}
