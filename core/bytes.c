#include "core/bytes.h"

#include "core/array.h"

#include <stdlib.h>
#include <string.h>

void bytes_clear(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}

bool bytes_reserve(struct bytes *bytes, size_t more)
{
    unsigned char *data = NULL;
    if (!bytes->failed && more <= SIZE_MAX - bytes->size)
        data = array_reserve(bytes->data, &bytes->capacity, bytes->size + more, 1);
    if (data)
        bytes->data = data;
    bytes->failed = !data;
    return data != NULL;
}

void put_raw(struct bytes *bytes, const void *data, size_t size)
{
    if (!size || !bytes_reserve(bytes, size))
        return;
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

void put_wide(struct bytes *bytes, uint128 number)
{
    put_number(bytes, (uint64_t)number);
    put_number(bytes, (uint64_t)(number >> 64));
}

/* With its bytes reversed, a zero or a round number is short. */
void put_real(struct bytes *bytes, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    put_number(bytes, __builtin_bswap64(bits));
}

void put_text(struct bytes *bytes, const char *text)
{
    put_raw(bytes, text, strlen(text) + 1);
}

uint32_t take_count(struct cursor *cursor, size_t item_size)
{
    uint32_t count = take_at_most(cursor, INT32_MAX);
    size_t left = (size_t)(cursor->end - cursor->next);
    return cursor_require(cursor, count <= left / item_size) ? count : 0;
}

int32_t take_between(struct cursor *cursor, int64_t least, int64_t most)
{
    int64_t number = take_signed(cursor);
    return cursor_require(cursor, number >= least && number <= most) ? (int32_t)number : 0;
}

uint128 take_wide(struct cursor *cursor)
{
    uint64_t low = take_number(cursor);
    return (uint128)take_number(cursor) << 64 | low;
}

double take_real(struct cursor *cursor)
{
    uint64_t bits = __builtin_bswap64(take_number(cursor));
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

const char *take_text(struct cursor *cursor)
{
    const char *text = (const char *)cursor->next;
    const unsigned char *end = memchr(text, '\0', (size_t)(cursor->end - cursor->next));
    if (!cursor_require(cursor, end != NULL))
        return "";
    cursor->next = end + 1;
    return text;
}
