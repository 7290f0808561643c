/* Reads this process's memory at addresses that may be wrong. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MEMORY_PAGE = 4096 }; /* a divisor of any page size */

/* Another thread's memory may be unmapped between a check and a read, so the kernel copies it. */
struct page_copies {
    uintptr_t pages[8];
    char bytes[8][MEMORY_PAGE];
    bool were_refused;
};

/* The pages found readable during one sample. It starts zeroed, or from pages_copied_to(). */
struct pages {
    uintptr_t readable[16];
    struct page_copies *copies;
};

struct pages pages_copied_to(struct page_copies *copies);

/* The bytes at `address`, or null if any of them cannot be read. They must stay mapped. */
const void *memory_at(struct pages *pages, uintptr_t address, size_t size);

/* Copies them, and is false if it cannot. With `copies` they need not stay mapped. */
bool memory_copy(struct pages *pages, uintptr_t address, void *into, size_t size);
