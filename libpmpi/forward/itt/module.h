/* libpmpiprof-itt.so, which holds ITT's static library. Regions are its tasks, in the domain
 * "pmpiprof", and intervals its overlapped tasks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct itt_module {
    bool (*attach)(void); /* false if there is no collector */
    void (*push)(const char *name);
    void (*pop)(void);
    uint64_t (*start)(const char *name);
    void (*stop)(uint64_t id);
};

/* The one name that it exports, which is such a struct. */
#define ITT_MODULE_SYMBOL "pmpiprof_itt_module"
