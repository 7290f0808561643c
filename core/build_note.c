#include "core/build_note.h"

#include <link.h>
#include <string.h>

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

const char *build_note_find(const void *notes, size_t size)
{
    ElfW(Nhdr) header;
    for (size_t at = 0; size - at >= sizeof header;) {
        memcpy(&header, (const char *)notes + at, sizeof header);
        const char *owner = (const char *)notes + at + sizeof header;
        at += sizeof header + padded(header.n_namesz) + padded(header.n_descsz);
        if (at > size)
            break;
        const char *text = owner + padded(header.n_namesz);
        if (header.n_type == BUILD_NOTE_TYPE && header.n_namesz == sizeof BUILD_NOTE_OWNER &&
            memcmp(owner, BUILD_NOTE_OWNER, sizeof BUILD_NOTE_OWNER) == 0 &&
            memchr(text, '\0', header.n_descsz))
            return text;
    }
    return NULL;
}
