/* What a profile keeps for itself. For the files of this folder alone. */
#pragma once

#include "core/hash.h"
#include "core/index.h"
#include "core/profile/profile.h"

#include <string.h>

/* Goes with one of the profile's arrays. */
struct table {
    struct index index;
    size_t capacity;
};

struct profile_storage {
    struct table nodes, sites, modules, metrics, facts, warnings;
    bool borrows_text;
    struct text_block *blocks; /* the newest first. Warnings own their text, so they can go. */
};

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}
