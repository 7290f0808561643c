/* What a profile keeps for itself. For the files of this folder alone. */
#pragma once

#include "core/hash.h"
#include "core/index.h"
#include "core/profile/profile.h"

/* Goes with one of the profile's arrays. */
struct catalog {
    struct index index;
    size_t capacity;
};

struct text_block {
    struct text_block *next;
    size_t size, used;
    char text[];
};

struct profile_storage {
    struct catalog nodes, sites, modules, metrics, facts, warnings;
    size_t inlined_capacity;
    bool borrows_text;
    struct text_block *blocks; /* the newest first. Warnings own their text, so they can go. */
};

/* Appends `entry` to the array that the pointer at `array` leads to, and to its index. Returns its
 * position, or NONE if memory is short. */
uint32_t catalog_add(struct catalog *catalog, void *array, uint32_t *count, const void *entry,
                     size_t size, uint64_t hash);
