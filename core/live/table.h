/* Finds records by parent and key: open addressing, kept sparse so that the first probe nearly
 * always hits. It starts zeroed. Safe in a signal handler; not thread-safe. */
#pragma once

#include "core/hash.h"
#include "core/live/format.h"

struct slot {
    uint64_t key; /* 0 in an empty slot */
    live_ref parent, value;
};

struct slot_table {
    struct slot *slots;
    uint32_t mask; /* the number of slots, less one */
    uint32_t used;
};

/* Set in a key that is a hash, and in none that is an address. */
#define HASHED_KEY (UINT64_C(1) << 63)

/* Wraps around. A signal's handler may grow the table at any point, so the mask is read first. */
static ALWAYS_INLINE struct slot *table_slot_at(const struct slot_table *table, uint64_t index)
{
    index &= table->mask;
    __asm__("" : "+m"(((struct slot_table *)table)->slots) : "r"(index));
    return &table->slots[index];
}

/* The first slot in which to look. The table must have slots. */
static ALWAYS_INLINE struct slot *table_slot(const struct slot_table *table, live_ref parent,
                                             uint64_t key)
{
    return table_slot_at(table, (key + ((uint64_t)parent << 16)) * HASH_MULTIPLIER >> 40);
}

static ALWAYS_INLINE struct slot *table_next_slot(const struct slot_table *table,
                                                  const struct slot *slot)
{
    return table_slot_at(table, ((uintptr_t)slot - (uintptr_t)table->slots) / sizeof *slot + 1);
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
