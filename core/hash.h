/* Hashes for in-memory tables. The spool's checksum is hash_bytes() too, so a change to it needs
 * a new SPOOL_VERSION. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* A quicker one for the hot path, whose factor fits in an instruction: 2^31 over the golden ratio.
 * A table takes its index from bit SPREAD_SHIFT upwards. The value's highest bits do not count. */
enum { SPREAD_SHIFT = 22 };
static inline uint64_t hash_spread(uint64_t value)
{
    return value * 0x4f1bbcdd;
}

/* Folds `value` into `hash`. Every bit of the result is usable. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * HASH_MULTIPLIER;
    return hash ^ hash >> 32;
}

uint64_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_text(const char *text);
