/* Tables keyed by MPI handles, which are pointers in one MPI and integers in another. */
#pragma once

#include "core/compiler.h"
#include "core/hash.h"

#include <stdbool.h>

/* Not 0 for any integer, nor for any pointer that MPI could follow. */
#define HANDLE_KEY(handle) \
    (((uint64_t)(uintptr_t)(handle)&UINT64_MAX >> (64 - 8 * sizeof(__typeof__(handle)))) + 1)

static ALWAYS_INLINE size_t handle_hash(uint64_t key)
{
    return (size_t)(hash_spread(key) >> SPREAD_SHIFT);
}

/* The start of every entry. MPI reuses its handles, so an entry is not removed: it loses its flags
 * and waits for the handle to return, or for the table to be rebuilt. */
struct handle_entry {
    uint64_t key;
    uint32_t flags;
    uint32_t uses; /* see request_table.h. An entry that has any outlasts a rebuild. */
};

/* Not thread-safe. It starts as NO_HANDLES. Every call must give the same size of an entry.
 * Handles are evenly spaced and may fill a long run of places, so a search takes growing steps. */
struct handle_table {
    char *entries;
    size_t mask, used;
};

extern struct handle_entry no_handle;
#define NO_HANDLES                    \
    {                                 \
        .entries = (char *)&no_handle \
    }

/* The entry of this key, with or without flags; or null. It moves when another is added. */
static ALWAYS_INLINE void *handle_find(const struct handle_table *table, size_t size, uint64_t key)
{
    for (size_t place = handle_hash(key), step = 1;; place += step++) {
        struct handle_entry *entry = (void *)(table->entries + (place & table->mask) * size);
        if (LIKELY(entry->key == key))
            return entry;
        if (!entry->key)
            return NULL;
    }
}

/* Adds a zeroed entry for a key that has none. Null, with a warning, if memory is short. Keeps
 * errno. */
void *handle_add(struct handle_table *table, size_t size, uint64_t key);

/* Warns that some traffic goes uncounted. */
void warn_of_short_memory(void);
