#include "core/profile/storage.h"

#include "core/array.h"

#include <stdlib.h>

enum { TEXT_BLOCK_SIZE = 16384 };

uint32_t catalog_add(struct catalog *catalog, void *array, uint32_t *count, const void *entry,
                     size_t size, uint64_t hash)
{
    char *entries;
    memcpy(&entries, array, sizeof entries);
    entries = array_reserve(entries, &catalog->capacity, *count + 1UL, size);
    if (!entries)
        return NONE;
    memcpy(array, &entries, sizeof entries);
    if (!index_add(&catalog->index, hash, *count))
        return NONE;
    memcpy(entries + *count * size, entry, size);
    return (*count)++;
}

void profile_borrow_text(struct profile *profile)
{
    profile->storage->borrows_text = true;
}

const char *profile_keep_text(struct profile *profile, const char *text)
{
    if (profile->storage->borrows_text)
        return text;
    if (!*text)
        return "";
    size_t size = strlen(text) + 1;
    struct text_block *block = profile->storage->blocks;
    if (!block || block->size - block->used < size) {
        size_t room = size > TEXT_BLOCK_SIZE ? size : TEXT_BLOCK_SIZE;
        block = malloc(sizeof *block + room);
        if (!block)
            return NULL;
        block->next = profile->storage->blocks;
        block->size = room;
        block->used = 0;
        profile->storage->blocks = block;
    }
    char *copy = memcpy(block->text + block->used, text, size);
    block->used += size;
    return copy;
}
