/* The tables of a job with shares that are so long that each share's writer makes their chunks, and
 * the records in which it passes those on. For the files of this folder alone. */
#pragma once

#include "core/profile/shares.h"

/* Each record starts with one of these numbers. */
enum chunk_record {
    RECORD_END,   /* then bulk_signature() */
    RECORD_RANK,  /* then its count in each bulk table, and the rank, encoded without those */
    RECORD_CHUNK, /* then its table, its column, its index, and its bytes as profile.h5 has them */
};

struct bulk {
    uint64_t lengths[TABLE_COUNT]; /* 0 for any other table */
};

struct bulk bulk_of(const struct shares *shares);

/* Tells records of a release that cuts or numbers its chunks in another way. */
uint64_t bulk_signature(const struct bulk *bulk, const struct profile *profile);

/* A table's columns are its fields, then the rank whose entry it is, and for rows each metric. */
uint32_t bulk_width(enum table_id table, const struct profile *profile);

/* Changes the count alone, so that a rank can stand for its entries without holding them. */
void rank_set_count(struct rank *rank, enum table_id table, uint32_t count);

/* Values that lie `step` bytes apart. With a step of 0 they are all the same. */
struct strip {
    const void *first;
    size_t step;
};

/* Whether the rank has values of a metric, and what the file holds for them, by row. */
bool rank_measures(const struct rank *rank, const struct profile *profile, uint32_t metric);
struct strip rank_metric_strip(const struct rank *rank, const struct profile *profile,
                               uint32_t metric);
