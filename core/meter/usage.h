/* What the kernel counts for the calling thread: CPU time and memory. */
#pragma once

#include "core/profile/roles.h"

#include <stdint.h>

enum usage {
    USAGE_CPU_TIME,
    USAGE_USER_TIME,
    USAGE_SYSTEM_TIME,
    USAGE_PEAK_RESIDENT, /* of the process so far */
    USAGE_PAGE_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_COUNT,
};

extern const enum metric_role usage_roles[USAGE_COUNT];

/* Whether the setting `memory` asks for it, and not `cpu`. */
static inline bool usage_is_memory(enum usage usage)
{
    return usage >= USAGE_PEAK_RESIDENT;
}

/* Reads one thread's usage, with no system call where too little time has passed for a page fault
 * or a turn of another thread. Starts zeroed, but for what is wanted. */
struct usage_reader {
    bool times, memory;
    uint64_t totals[USAGE_COUNT]; /* as last handed out */
    uint64_t kernel_cpu;          /* the kernel's latest word, which `totals` may have passed */
    double system_share;          /* of that */
    uint64_t asked, looked;       /* when the kernel was last asked, and when `totals` held */
    uint64_t brief;               /* nanoseconds in which nothing can have happened */
};

/* Totals since the thread began. None ever falls, except in the child of a fork. */
void usage_read(struct usage_reader *reader, uint64_t readings[USAGE_COUNT]);
