/* Writes numbers and text as bytes, and reads them back. Numbers take seven bits to a byte, lowest
 * first. A failure sticks, so a caller checks once, at the end. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NUMBER_MOST_BYTES = 10 };

/* A zeroed one is empty. */
struct bytes {
    unsigned char *data;
    size_t size, capacity;
    bool failed; /* memory was short, so something is missing */
};

/* Frees the data, and zeroes `bytes`. */
void bytes_clear(struct bytes *bytes);

/* Forgets the content and any failure, but keeps the room. */
static inline void bytes_empty(struct bytes *bytes)
{
    bytes->size = 0;
    bytes->failed = false;
}

/* Makes room for `more` bytes after `size`. False if this or anything before it failed. */
bool bytes_reserve(struct bytes *bytes, size_t more);

static inline void put_number(struct bytes *bytes, uint64_t number)
{
    if (UNLIKELY(bytes->capacity - bytes->size < NUMBER_MOST_BYTES) &&
        !bytes_reserve(bytes, NUMBER_MOST_BYTES))
        return;
    unsigned char *next = bytes->data + bytes->size;
    for (; number >= 0x80; number >>= 7)
        *next++ = (unsigned char)(number | 0x80);
    *next++ = (unsigned char)number;
    bytes->size = (size_t)(next - bytes->data);
}

/* Short when near zero, on either side. */
static inline void put_signed(struct bytes *bytes, int64_t number)
{
    put_number(bytes, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

void put_raw(struct bytes *bytes, const void *data, size_t size);
void put_wide(struct bytes *bytes, uint128 number);
void put_real(struct bytes *bytes, double number);
void put_text(struct bytes *bytes, const char *text);

/* Trusts nothing that it reads. After a failure every number is 0 and every text is empty. */
struct cursor {
    const unsigned char *next, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
    const unsigned char *start = size ? data : (const void *)"";
    return (struct cursor){.next = start, .end = start + size};
}

/* Fails the cursor unless `condition` holds. Returns whether all is well so far. */
static inline bool cursor_require(struct cursor *cursor, bool condition)
{
    if (UNLIKELY(!condition)) {
        cursor->next = cursor->end;
        cursor->failed = true;
    }
    return !cursor->failed;
}

static inline uint64_t take_number(struct cursor *cursor)
{
    /* Most numbers are small. */
    if (LIKELY(cursor->next < cursor->end) && *cursor->next < 0x80)
        return *cursor->next++;
    uint64_t number = 0;
    for (unsigned shift = 0; LIKELY(shift < 64 && cursor->next < cursor->end); shift += 7) {
        unsigned char byte = *cursor->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor_require(cursor, false);
    return 0;
}

static inline int64_t take_signed(struct cursor *cursor)
{
    uint64_t number = take_number(cursor);
    return (int64_t)(number & 1 ? ~(number >> 1) : number >> 1);
}

/* Fails on a number above `most`. */
static inline uint32_t take_at_most(struct cursor *cursor, uint32_t most)
{
    uint64_t number = take_number(cursor);
    return cursor_require(cursor, number <= most) ? (uint32_t)number : 0;
}

/* How many items follow, each of at least `item_size` bytes. Fails if they cannot all be there, so
 * the count is safe to allocate for. */
uint32_t take_count(struct cursor *cursor, size_t item_size);

/* What put_signed() wrote. Fails outside the range. */
int32_t take_between(struct cursor *cursor, int64_t least, int64_t most);

uint128 take_wide(struct cursor *cursor);
double take_real(struct cursor *cursor);

/* Points into the cursor's data. */
const char *take_text(struct cursor *cursor);
