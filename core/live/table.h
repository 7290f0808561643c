/* Finds records by parent and key: open addressing, kept sparse so that the first probe nearly
 * always hits. It starts zeroed. Safe in a signal handler; not thread-safe. */
#pragma once

#include "core/hash.h"
#include "core/live/format.h"

#include <stdatomic.h>

struct slot {
    uint64_t key; /* 0 in an empty slot */
    live_ref parent, value;
};

struct slot_table {
    struct slot *slots;
    uint64_t mask; /* where the last slot lies, in bytes */
    uint32_t used;
};

/* Set in a key that is a hash, and in none that is an address. */
#define HASHED_KEY (UINT64_C(1) << 63)

static inline size_t table_length(const struct slot_table *table)
{
    return table->slots ? table->mask / sizeof(struct slot) + 1 : 0;
}

/* Wraps around. A signal's handler may grow the table at any point, so the mask is read first. */
static ALWAYS_INLINE struct slot *table_slot_at(const struct slot_table *table, uint64_t offset)
{
    offset &= table->mask;
    atomic_signal_fence(memory_order_seq_cst);
    return (struct slot *)((char *)table->slots + offset);
}

/* The first slot in which to look. The table must have slots. */
static ALWAYS_INLINE struct slot *table_slot(const struct slot_table *table, live_ref parent,
                                             uint64_t key)
{
    _Static_assert(sizeof(struct slot) == 1 << 4, "the shift leaves an offset in bytes");
    return table_slot_at(table, hash_spread(key + (uint64_t)parent * 8) >> (SPREAD_SHIFT - 4));
}

static ALWAYS_INLINE struct slot *table_next_slot(const struct slot_table *table,
                                                  const struct slot *slot)
{
    return table_slot_at(table, (uintptr_t)(slot + 1) - (uintptr_t)table->slots);
}

/* For the hot path: whether the table, which must have slots, has a value under this parent and
 * key. */
static ALWAYS_INLINE bool table_has(const struct slot_table *table, live_ref parent, uint64_t key,
                                    live_ref *value)
{
    const struct slot *slot = table_slot(table, parent, key);
    while (UNLIKELY(slot->key != key) || UNLIKELY(slot->parent != parent)) {
        if (!slot->key)
            return false;
        slot = table_next_slot(table, slot);
    }
    *value = slot->value;
    return true;
}

/* The value under this parent and key, which is not 0; or 0. */
live_ref table_find(const struct slot_table *table, live_ref parent, uint64_t key);

/* Makes room for one more slot. False if memory is short. Keeps errno. */
bool table_reserve(struct slot_table *table);

/* Takes a key out, if it is there. */
void table_remove(struct slot_table *table, live_ref parent, uint64_t key);

/* Forgets all keys, and gives their memory back. The table keeps its size. */
void table_empty(struct slot_table *table);

/* Adds a key that is not there, into the room that was reserved. */
void slot_table_add(struct slot_table *table, live_ref parent, uint64_t key, live_ref value);
