#include "libpmpi/calls/handles.h"

#include "core/record/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_PLACES = 256 };

struct handle_entry no_handle;

static struct handle_entry *entry_at(const struct handle_table *table, size_t size, size_t place)
{
    return (void *)(table->entries + (place & table->mask) * size);
}

static struct handle_entry *occupy(struct handle_table *table, size_t size, uint64_t key)
{
    size_t place = handle_hash(key);
    for (size_t step = 1; entry_at(table, size, place)->key; step++)
        place += step;
    struct handle_entry *entry = entry_at(table, size, place);
    entry->key = key;
    table->used++;
    return entry;
}

static bool is_in_use(const struct handle_entry *entry)
{
    return entry->flags || entry->uses;
}

/* Keeps the entries that are in use, in a table that they fill to a quarter at most. */
static bool rebuild(struct handle_table *table, size_t size)
{
    size_t old_places = table->mask ? table->mask + 1 : 0, kept = 0, places = FEWEST_PLACES;
    for (size_t i = 0; i < old_places; i++)
        kept += is_in_use(entry_at(table, size, i));
    while (places < 4 * kept)
        places *= 2;
    struct handle_table rebuilt = {.entries = calloc(places, size), .mask = places - 1};
    if (!rebuilt.entries)
        return false;
    for (size_t i = 0; i < old_places; i++) {
        const struct handle_entry *entry = entry_at(table, size, i);
        if (is_in_use(entry))
            memcpy(occupy(&rebuilt, size, entry->key), entry, size);
    }
    if (old_places)
        free(table->entries);
    *table = rebuilt;
    return true;
}

void *handle_add(struct handle_table *table, size_t size, uint64_t key)
{
    int saved_errno = errno;
    bool has_room = 2 * table->used < table->mask || rebuild(table, size);
    errno = saved_errno;
    if (has_room)
        return occupy(table, size, key);
    warn_of_short_memory();
    return NULL;
}

void warn_of_short_memory(void)
{
    recorder_warn("memory ran short, so the bytes of some MPI calls are not counted");
}
