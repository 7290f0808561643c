/* The profiler may itself come late, with a plugin, so not all that it finds loaded will stay. The
 * dynamic linker lists the first modules first: the executable, what is preloaded, and what those
 * need, in turn. */
#include "core/live/permanent.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANGES = 512 };

struct range {
    uintptr_t start, end;
};

static struct range ranges[MOST_RANGES];
static size_t range_count;

static const void *at(uintptr_t address)
{
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}

struct search {
    const char *name;
    int place;
};

static int has_name(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (strcmp(basename(module->dlpi_name), search->name) == 0)
        return 1;
    search->place++;
    return 0;
}

/* The last place in the list of a module that this one needs, or `last` if that is later. */
static int last_needed(const struct dl_phdr_info *module, const ElfW(Dyn) * entries, int last)
{
    uintptr_t names = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
    /* On most processors the dynamic linker has already added the module's address. */
    names += names < module->dlpi_addr ? module->dlpi_addr : 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag != DT_NEEDED)
            continue;
        struct search search = {basename(at(names + entry->d_un.d_val)), 0};
        if (dl_iterate_phdr(has_name, &search) && search.place > last)
            last = search.place;
    }
    return last;
}

struct walk {
    int place, last;
};

static int add_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            walk->last = last_needed(module, at(start), walk->last);
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && range_count < MOST_RANGES)
            ranges[range_count++] = (struct range){start, start + segment->p_memsz};
    }
    return walk->place++ == walk->last;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

__attribute__((constructor)) static void find_ranges(void)
{
    dl_iterate_phdr(add_module, &(struct walk){0});
    qsort(ranges, range_count, sizeof *ranges, compare_ranges);
}

bool permanent_contains(uintptr_t address)
{
    struct range key = {address, address + 1};
    return bsearch(&key, ranges, range_count, sizeof *ranges, compare_ranges) != NULL;
}
