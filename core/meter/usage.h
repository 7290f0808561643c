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

/* Totals since the thread began. Times are exact only `with_times`, which costs a system call. */
void usage_read(bool with_times, uint64_t readings[USAGE_COUNT]);
