/* What the kernel counts for the calling thread: CPU time and memory. */
#pragma once

#include "core/profile/profile.h"

enum usage {
    USAGE_CPU_TIME,
    USAGE_USER_TIME,
    USAGE_SYSTEM_TIME,
    USAGE_PEAK_RESIDENT, /* of the process so far */
    USAGE_PAGE_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_COUNT,
};

struct usage_metric {
    const char *name;
    enum unit unit;
    bool is_memory; /* the setting `memory` asks for it, and not `cpu` */
    const char *help;
};

extern const struct usage_metric usage_metrics[USAGE_COUNT];

/* Totals since the thread began. Times are exact only `with_times`, which costs a system call. */
void usage_read(bool with_times, uint64_t readings[USAGE_COUNT]);
