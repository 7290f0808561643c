/* Lets the writers of a job's shares make profile.h5 together. Compressing the long tables is most
 * of the work, so each writer makes the finished chunks that begin in its share, and one process
 * only copies them into the file. They travel as records, along with what is left of each rank.
 *
 * The job's profile must be complete. */
#pragma once

#include "core/profile/shares.h"

struct chunk_order {
    const struct profile *profile;
    const struct shares *shares;
    uint32_t share;

    /* Replaces the content of `rank`. It is asked for ranks of later shares too, ascending. */
    enum status (*read_rank)(void *reader, int32_t id, struct rank *rank);
    void *reader;

    enum status (*put)(void *writer, const void *record, size_t size);
    void *writer;
};

/* Makes the records of one share. It holds one rank, and one chunk of each column. */
enum status chunks_make(const struct chunk_order *order);

/* Gives the next record of a share, which lasts until the next call. Shares are asked for in order.
 * It fails if the share has no more. */
typedef enum status chunk_supply(void *context, uint32_t share, const struct bytes **record);

/* Reads those records, and trusts nothing in them but the content of a chunk. */
struct chunk_reader;

struct chunk_reader *chunk_reader_create(const struct profile *profile, const struct shares *shares,
                                         chunk_supply *supply, void *context);
void chunk_reader_destroy(struct chunk_reader *reader);

/* Its ranks have only the counts of the long tables, not their entries. They are for
 * profile_file_write(), which must be given the reader too. */
struct rank_source chunk_reader_ranks(struct chunk_reader *reader);

/* How many entries a table has if it comes in chunks, or else 0. */
uint64_t chunk_reader_length(const struct chunk_reader *reader, enum table_id table);

struct chunk {
    enum table_id table;
    uint32_t column; /* see bulk_width() */
    uint64_t index;
    const void *bytes;
    size_t size;
};

/* From now on, `place` gets the chunks that are met while ranks are read. */
void chunk_reader_listen(struct chunk_reader *reader,
                         void (*place)(void *context, const struct chunk *chunk), void *context);
