#include "instrument/choose/debug_file.h"

#include "core/compiler.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

enum { LONGEST_BUILD_ID = 64 };

static struct phrase build_id_of(struct binary binary)
{
    enum { START = sizeof(Elf64_Nhdr) + sizeof "GNU" };
    struct phrase note =
        binary_contents(binary, binary_section_named(binary, ".note.gnu.build-id"));
    if (note.length <= START || note.length > START + LONGEST_BUILD_ID)
        return (struct phrase){0};
    return (struct phrase){note.start + START, note.length - START};
}

static bool has_build_id(struct binary binary, struct phrase wanted)
{
    struct phrase found = build_id_of(binary);
    return found.length && found.length == wanted.length &&
           memcmp(found.start, wanted.start, found.length) == 0;
}

/* The CRC-32 that .gnu_debuglink holds. */
static uint32_t checksum_of(struct binary binary)
{
    uint32_t table[256], sum = UINT32_MAX;
    for (uint32_t i = 0; i < COUNT_OF(table); i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    for (size_t i = 0; i < binary.size; i++)
        sum = table[(uint8_t)(sum ^ (uint8_t)binary.bytes[i])] ^ sum >> 8;
    return ~sum;
}

static struct binary open_if_same_build(const char *path, struct phrase id, uint32_t checksum)
{
    struct binary found;
    if (binary_open(path, &found) || !binary_section_named(found, ".symtab") ||
        !(id.length ? has_build_id(found, id) : checksum_of(found) == checksum))
        binary_close(&found);
    return found;
}

static struct binary open_by_id(struct phrase id)
{
    char digits[2 * LONGEST_BUILD_ID + 1] = "", path[PATH_MAX];
    for (size_t i = 0; i < id.length; i++)
        snprintf(digits + 2 * i, 3, "%02x", (uint8_t)id.start[i]);
    snprintf(path, sizeof path, SYSTEM_FOLDER "/.build-id/%.2s/%s.debug", digits, digits + 2);
    return open_if_same_build(path, id, 0);
}

static struct binary open_by_link(struct phrase link, struct phrase id, const char *path)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", "/.debug"}, {SYSTEM_FOLDER, ""}};
    struct binary found = {0};
    uint32_t checksum;
    char real[PATH_MAX], candidate[2 * PATH_MAX];
    if (link.length <= sizeof checksum || !memchr(link.start, '\0', link.length) ||
        !realpath(path, real))
        return found;
    memcpy(&checksum, link.start + link.length - sizeof checksum, sizeof checksum);
    const char *folder = dirname(real);
    for (size_t i = 0; !found.bytes && i < COUNT_OF(places); i++) {
        snprintf(candidate, sizeof candidate, "%s%s%s/%.*s", places[i].before, folder,
                 places[i].after, NAME_MAX, link.start);
        found = open_if_same_build(candidate, id, checksum);
    }
    return found;
}

struct binary debug_file_open(struct binary binary, const char *path)
{
    struct phrase id = build_id_of(binary);
    struct binary found = id.length ? open_by_id(id) : (struct binary){0};
    struct phrase link = binary_contents(binary, binary_section_named(binary, ".gnu_debuglink"));
    return found.bytes ? found : open_by_link(link, id, path);
}
