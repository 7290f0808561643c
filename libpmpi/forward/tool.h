/* A profiler that regions can be passed on to. Its functions run on a stack with room, and may
 * change errno. A name stays valid until its region or interval has ended. */
#pragma once

#include "core/event/visits.h"

struct forward_tool {
    const char *keyword;  /* in the setting `forward` */
    unsigned has_already; /* a bit for each enum range_source whose ranges would be an echo */
    bool (*load)(void);   /* runs once, and gives the warning if it fails */
    void (*push)(const char *name);
    void (*pop)(const char *name);
    uint64_t (*start)(const char *name); /* null in a tool without intervals */
    void (*stop)(uint64_t id);
};

extern const struct forward_tool forward_caliper, forward_nvtx, forward_roctx, forward_itt;
