/* Reads any bytes as the list of a job's shares, and the records of their chunks. */
#include "tests/fuzz/chunks.h"

#include "io/hdf5/bulk.h"
#include "io/hdf5/chunks.h"
#include "tests/fuzz/pass_on.h"

#include <string.h>

static struct profile *profile;

struct input {
    struct cursor rest;
    struct bytes record;
};

static enum status supply(void *context, uint32_t share, const struct bytes **record)
{
    struct input *input = context;
    struct cursor *rest = &input->rest;
    uint16_t size = 0;
    require(share < chunks_job.job_size, "keep to the job's shares");
    if (!cursor_require(rest, (size_t)(rest->end - rest->next) >= sizeof size))
        return STATUS_BAD_DATA;
    memcpy(&size, rest->next, sizeof size);
    rest->next += sizeof size;
    if (!cursor_require(rest, rest->end - rest->next >= size))
        return STATUS_BAD_DATA;
    input->record = (struct bytes){.data = (unsigned char *)rest->next, .size = size};
    rest->next += size;
    *record = &input->record;
    return STATUS_OK;
}

static void place(void *reader, const struct chunk *chunk)
{
    require(chunk->index < chunk_reader_length(reader, chunk->table) &&
                chunk->column < bulk_width(chunk->table, profile) && chunk->size > 0,
            "keep a chunk in its table");
}

/* A reader that comes to its end has given as many entries as the file has room for. */
static void read_ranks(struct chunk_reader *reader)
{
    struct rank_source source = chunk_reader_ranks(reader);
    struct rank rank = {0};
    struct share all = {0};
    bool done = false;
    while (!source.next(source.context, &rank, &done) && !done) {
        struct share own = share_of_rank(&rank);
        share_add(&all, &own);
    }
    rank_clear(&rank);
    for (enum table_id id = 0; done && id < TABLE_COUNT; id++) {
        uint64_t length = chunk_reader_length(reader, id);
        require(!length || length == all.entries[id], "fill a table");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    require(profile || !synthetic_merge(&chunks_job, 0, chunks_job.job_size, &profile), "merge");
    struct input input = {.rest = cursor_over(data, size)};
    const struct bytes *list;
    if (supply(&input, 0, &list))
        return 0;
    struct cursor cursor = cursor_over(list->data, list->size);
    struct shares shares;
    shares_take(&cursor, profile->job_size, &shares);
    if (cursor.failed)
        return 0;
    struct chunk_reader *reader = chunk_reader_create(profile, &shares, supply, &input);
    chunk_reader_listen(reader, place, reader);
    read_ranks(reader);
    chunk_reader_destroy(reader);
    return 0;
}
