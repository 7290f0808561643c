/* A hash index of an array that someone else keeps. It knows hashes and positions, and leaves the
 * comparing of entries to its user. A zeroed index is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct index_slot {
    uint32_t hash;
    uint32_t number; /* the position plus one; 0 in a free slot */
};

struct index {
    struct index_slot *slots;
    size_t capacity, count;
};

struct index_search {
    const struct index *index;
    uint32_t hash;
    size_t step;
    uint32_t position; /* of the latest candidate */
};

static inline struct index_search index_search(const struct index *index, uint64_t hash)
{
    return (struct index_search){.index = index, .hash = (uint32_t)hash};
}

/* Moves to the next entry that may be the one sought. False when there is none. */
static inline bool index_next(struct index_search *search)
{
    const struct index *index = search->index;
    while (search->step < index->capacity) {
        size_t place = (search->hash + search->step++) & (index->capacity - 1);
        struct index_slot slot = index->slots[place];
        if (!slot.number)
            break;
        if (slot.hash == search->hash) {
            search->position = slot.number - 1;
            return true;
        }
    }
    return false;
}

/* False, with the index unchanged, if memory is short or `position` is UINT32_MAX. */
bool index_add(struct index *index, uint64_t hash, uint32_t position);

/* Makes room for `count` entries in all. False, with the index unchanged, if memory is short. */
bool index_reserve(struct index *index, size_t count);

/* Forgets all entries but keeps their room, so adding as many again cannot fail. */
void index_empty(struct index *index);

/* Frees the slots, and zeroes `index`. */
void index_clear(struct index *index);
