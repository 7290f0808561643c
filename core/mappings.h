/* Asks the kernel what is mapped at an address. Safe in a signal handler, on one thread at a time.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uintptr_t start, end;
    uintptr_t file_start; /* where the first byte of the same file is mapped */
    bool deleted;         /* the path no longer leads to that file */
    char path[PATH_MAX];
};

/* False unless `address` is code from a file. Even then `start` and `end` are set, or zeroed. */
bool mappings_find(uintptr_t address, struct mapping *mapping);
