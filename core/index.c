#include "core/index.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

static void place(struct index *index, struct index_slot slot)
{
    size_t mask = index->capacity - 1;
    size_t at = slot.hash & mask;
    while (index->slots[at].number)
        at = (at + 1) & mask;
    index->slots[at] = slot;
    index->count++;
}

bool index_reserve(struct index *index, size_t count)
{
    if (2 * count <= index->capacity)
        return true;
    struct index grown = {.capacity = FIRST_CAPACITY};
    while (grown.capacity < 2 * count)
        grown.capacity *= 2;
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t at = 0; at < index->capacity; at++)
        if (index->slots[at].number)
            place(&grown, index->slots[at]);
    free(index->slots);
    *index = grown;
    return true;
}

bool index_add(struct index *index, uint64_t hash, uint32_t position)
{
    if (position == UINT32_MAX || !index_reserve(index, index->count + 1))
        return false;
    place(index, (struct index_slot){.hash = (uint32_t)hash, .number = position + 1});
    return true;
}

void index_empty(struct index *index)
{
    if (index->slots)
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
    index->count = 0;
}

void index_clear(struct index *index)
{
    free(index->slots);
    *index = (struct index){0};
}
