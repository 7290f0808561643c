/* What analysts send each other: small records, each addressed to one rank. They never leave the
 * job, so they are plain structs. */
#pragma once

#include "core/bytes.h"

/* Its content follows it. */
struct note {
    int32_t to;
    uint16_t type;
    uint16_t size; /* with the content, and a multiple of 8 */
};

/* A zeroed one is empty. If memory was short, `bytes.failed` is set. */
struct notes {
    struct bytes bytes;
};

void notes_add(struct notes *notes, int32_t to, unsigned type, const void *content, size_t size);

static inline void notes_copy(struct notes *notes, const struct note *note)
{
    put_raw(&notes->bytes, note, note->size);
}

/* The note after `previous`, or the first if that is null. Null at the end. */
static inline const struct note *notes_next(const struct notes *notes, const struct note *previous)
{
    size_t at = previous
                    ? (size_t)((const unsigned char *)previous - notes->bytes.data) + previous->size
                    : 0;
    return at < notes->bytes.size ? (const void *)(notes->bytes.data + at) : NULL;
}

static inline const void *note_content(const struct note *note)
{
    return note + 1;
}

/* Forgets the notes and any failure. Keeps the room, unless that is large. */
void notes_empty(struct notes *notes);
