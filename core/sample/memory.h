/* Reads this process's memory at addresses that may be wrong. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The pages found readable during one sample. It starts zeroed. */
struct pages {
    uintptr_t readable[16];
};

/* The bytes at `address`, or null if any of them cannot be read. */
const void *memory_at(struct pages *pages, uintptr_t address, size_t size);
