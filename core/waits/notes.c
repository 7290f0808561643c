#include "core/waits/notes.h"

#include <string.h>

enum { ROOM_KEPT = 64 * 1024 };

void notes_add(struct notes *notes, int32_t to, unsigned type, const void *content, size_t size)
{
    struct note note = {to, (uint16_t)type, (uint16_t)(sizeof note + (size + 7) / 8 * 8)};
    if (!bytes_reserve(&notes->bytes, note.size))
        return;
    unsigned char *place = notes->bytes.data + notes->bytes.size;
    memset(place, 0, note.size);
    memcpy(place, &note, sizeof note);
    memcpy(place + sizeof note, content, size);
    notes->bytes.size += note.size;
}

void notes_empty(struct notes *notes)
{
    if (notes->bytes.capacity > ROOM_KEPT)
        bytes_clear(&notes->bytes);
    else
        bytes_empty(&notes->bytes);
}
