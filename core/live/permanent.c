/* The profiler may itself come late, with a plugin, so not all that it finds loaded will stay. The
 * dynamic linker lists the first modules first: the executable, what is preloaded, and what those
 * need, in turn. */
#include "core/live/permanent.h"

#include "core/loaded.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANGES = 512 };

struct range {
    uintptr_t start, end;
};

static struct range ranges[MOST_RANGES];
static size_t range_count;

static bool has_name(struct loaded module, void *name)
{
    return strcmp(basename(module.path), basename(name)) == 0;
}

/* Raises `*last` to the number of the module with this name. */
static bool note_needed(const char *name, void *context)
{
    unsigned *last = context, number = loaded_find(has_name, (void *)name).number;
    *last = number > *last ? number : *last;
    return false;
}

/* True for the last one that stays. */
static bool add_module(struct loaded module, void *context)
{
    unsigned *last = context;
    loaded_needs(module, note_needed, last);
    for (unsigned i = 0; i < module.segment_count; i++) {
        const ElfW(Phdr) *segment = &module.segments[i];
        uintptr_t start = module.base + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && range_count < MOST_RANGES)
            ranges[range_count++] = (struct range){start, start + segment->p_memsz};
    }
    return module.number == *last;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

__attribute__((constructor)) static void find_ranges(void)
{
    loaded_find(add_module, &(unsigned){0});
    qsort(ranges, range_count, sizeof *ranges, compare_ranges);
}

bool permanent_contains(uintptr_t address)
{
    struct range key = {address, address + 1};
    return bsearch(&key, ranges, range_count, sizeof *ranges, compare_ranges) != NULL;
}
