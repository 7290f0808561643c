#include "core/live/file_names.h"

#include "core/file_series.h"
#include "core/hash.h"

static bool admit(struct file_names *names, const char *name, unsigned room)
{
    uint64_t hash = hash_text(name);
    for (unsigned i = 0; i < names->count; i++)
        if (names->hashes[i] == hash)
            return true;
    if (names->count >= room)
        return false;
    names->hashes[names->count++] = hash;
    return true;
}

const char *file_names_bound(struct file_names *names, char *name)
{
    if (admit(names, name, EXACT_FILE_NAMES))
        return name;
    file_series_name(name);
    return admit(names, name, COUNT_OF(names->hashes)) ? name : OTHER_FILES;
}
