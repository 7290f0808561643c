#include "core/record/names.h"

#include "core/phrase.h"
#include "core/record/recorder.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

/* The length of the character at `bytes`, or 0 if it is not well formed (Unicode, table 3-7). */
static size_t character_length(const unsigned char *bytes)
{
    unsigned lead = bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++, least = 0x80, most = 0xbf)
        if (bytes[i] < least || bytes[i] > most)
            return 0;
    return length;
}

static bool is_utf8(const char *text)
{
    for (size_t length; *text; text += length)
        if (!(length = character_length((const unsigned char *)text)))
            return false;
    return true;
}

void names_check(const char *name)
{
    static atomic_bool seen_long, seen_invalid;
    int saved_errno = errno;
    char shown[PHRASE_SHOWN_SIZE];
    struct phrase kept = {name, strnlen(name, NAME_LIMIT + 1)};
    if (kept.length > NAME_LIMIT) {
        if (!atomic_exchange(&seen_long, true))
            recorder_warn("names are cut to %d bytes, such as '%s'", NAME_LIMIT,
                          phrase_show(kept, shown));
    } else if (!is_utf8(name) && !atomic_exchange(&seen_invalid, true)) {
        recorder_warn("some names are not UTF-8, such as '%s'; they are recorded, and reports "
                      "replace the stray bytes",
                      phrase_show(kept, shown));
    }
    errno = saved_errno;
}
