#include "core/profile/encoding.h"
#include "io/hdf5/bulk.h"
#include "io/hdf5/chunks.h"
#include "io/hdf5/types.h"

#include <glib.h>
#include <inttypes.h>

/* Deflate adds a little to what it cannot pack. */
enum { LARGEST_CHUNK = 2 * CHUNK_ENTRIES * sizeof(uint64_t) };

struct chunk_reader {
    const struct profile *profile;
    const struct shares *shares;
    struct bulk bulk;
    chunk_supply *supply;
    void *supplier;
    void (*place)(void *context, const struct chunk *chunk);
    void *placer;

    uint32_t share;     /* that is being read */
    struct share found; /* in it so far */
};

struct chunk_reader *chunk_reader_create(const struct profile *profile, const struct shares *shares,
                                         chunk_supply *supply, void *context)
{
    struct chunk_reader *reader = g_new(struct chunk_reader, 1);
    *reader = (struct chunk_reader){.profile = profile,
                                    .shares = shares,
                                    .bulk = bulk_of(shares),
                                    .supply = supply,
                                    .supplier = context};
    return reader;
}

void chunk_reader_destroy(struct chunk_reader *reader)
{
    g_free(reader);
}

uint64_t chunk_reader_length(const struct chunk_reader *reader, enum table_id table)
{
    return reader->bulk.lengths[table];
}

void chunk_reader_listen(struct chunk_reader *reader,
                         void (*place)(void *context, const struct chunk *chunk), void *context)
{
    reader->place = place;
    reader->placer = context;
}

static void take_chunk(const struct chunk_reader *reader, struct cursor *cursor)
{
    struct chunk chunk = {.table = take_at_most(cursor, TABLE_COUNT - 1)};
    chunk.column = take_at_most(cursor, bulk_width(chunk.table, reader->profile) - 1);
    chunk.index = take_number(cursor);
    chunk.bytes = cursor->next;
    chunk.size = (size_t)(cursor->end - cursor->next);
    uint64_t count = (reader->bulk.lengths[chunk.table] + CHUNK_ENTRIES - 1) / CHUNK_ENTRIES;
    /* A chunk follows the rank in which it begins. */
    if (cursor_require(cursor, chunk.index < count && chunk.size && chunk.size <= LARGEST_CHUNK &&
                                   reader->found.entries[chunk.table]))
        reader->place(reader->placer, &chunk);
}

static enum status take_rank(struct chunk_reader *reader, struct cursor *cursor, struct rank *rank)
{
    uint32_t counts[TABLE_COUNT];
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        counts[id] = reader->bulk.lengths[id] ? take_at_most(cursor, UINT32_MAX) : 0;
    enum status status =
        rank_decode(cursor->next, (size_t)(cursor->end - cursor->next), reader->profile, rank);
    if (status)
        return status;
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (reader->bulk.lengths[id] && rank_has_table(rank, id))
            rank_set_count(rank, id, counts[id]);
    cursor_require(cursor, (uint64_t)rank->id == (uint64_t)reader->share * reader->shares->size +
                                                     reader->found.ranks);
    struct share more = share_of_rank(rank);
    share_add(&reader->found, &more);
    return STATUS_OK;
}

static void take_end(struct chunk_reader *reader, struct cursor *cursor)
{
    const struct share *expected = &reader->shares->each[reader->share];
    if (cursor_require(cursor,
                       take_number(cursor) == bulk_signature(&reader->bulk, reader->profile) &&
                           memcmp(&reader->found, expected, sizeof *expected) == 0))
        reader->share++;
    reader->found = (struct share){0};
}

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct chunk_reader *reader = context;
    while (!(*done = reader->share == reader->shares->count)) {
        const struct bytes *record;
        enum status status = reader->supply(reader->supplier, reader->share, &record);
        if (status)
            return status;
        struct cursor cursor = cursor_over(record->data, record->size);
        enum chunk_record kind = take_at_most(&cursor, RECORD_CHUNK);
        if (kind == RECORD_CHUNK)
            take_chunk(reader, &cursor);
        else if (kind == RECORD_RANK)
            status = take_rank(reader, &cursor, rank);
        else
            take_end(reader, &cursor);
        if (cursor.failed)
            return status_fail(STATUS_BAD_DATA, "the chunks of share %" PRIu32 " are damaged",
                               reader->share);
        if (kind == RECORD_RANK)
            return status;
    }
    return STATUS_OK;
}

struct rank_source chunk_reader_ranks(struct chunk_reader *reader)
{
    return (struct rank_source){next_rank, reader};
}
