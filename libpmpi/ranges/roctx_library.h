/* The real ROCTX: rocprofiler-sdk's, or the older libroctx64. */
#pragma once

#include <stdint.h>

/* A function that the library lacks is null. */
struct roctx {
    void (*mark)(const char *name);
    int (*push)(const char *name);
    int (*pop)(void);
    uint64_t (*start)(const char *name);
    void (*stop)(uint64_t id);
};

/* The one that the program's calls would have reached. If it has none, one is loaded, since a
 * linker drops a library whose functions the profiler defines. Never null. Keeps errno. */
const struct roctx *roctx_library(void);
