/* The CPUs of threads, and the peak of memory, in a live file. Times are in nanoseconds. */
#pragma once

#include "core/live/format.h"

enum { PLACEMENT_LIMIT = 1024, CPU_SET_LIMIT = 1024 };

/* Sets have their numbers by their order in the file. The rest of the record is a bit for each CPU.
 */
struct live_cpu_set {
    struct live_record record;
    uint64_t bits[];
};

static inline size_t live_cpu_set_words(const struct live_cpu_set *set)
{
    return (set->record.size - sizeof *set) / sizeof *set->bits;
}

/* One with a `count` of 0 is free. */
struct live_placement {
    struct live_record record;
    int32_t tid;
    uint32_t cpu_set, count, at_once;
    uint64_t cpu_time, core_wait;

    /* For the writer alone: the kernel's counts at the start of the run, and the last look that
     * found the thread. */
    uint64_t first_cpu_time, first_core_wait;
    uint32_t seen;
};

struct live_resources {
    struct live_record record;
    uint64_t peak_resident;
    uint64_t watched;
    int32_t main_tid;
};
