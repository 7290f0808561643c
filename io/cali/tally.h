/* The values of some records, added up by node: those of one rank, or the statistics of all. */
#pragma once

#include "io/cali/reading.h"

/* The row of the records that have no path. The others ascend by node. */
enum { OUTSIDE_ROW = 0 };

struct tally {
    struct reading *reading;
    GArray *nodes;     /* of uint32_t, by row. A row's parent has a row too. */
    uint32_t *rows;    /* by node: its row, or OUTSIDE_ROW */
    GHashTable *cells; /* from a quantity and a statistic to its values by row */
    size_t line;       /* for messages */
};

void tally_open(struct tally *tally, struct reading *reading);
void tally_close(struct tally *tally);

/* Replaces the content with that of `count` records, given by their indexes. */
enum status tally_records(struct tally *tally, const uint32_t *records, uint32_t count);

/* By row, with NaN where there is no value. Null if no row has one. */
long double *tally_cells(const struct tally *tally, uint32_t quantity, enum cali_statistic kind);

/* The same, but makes them if need be. Null after a failure. */
long double *tally_open_cells(struct tally *tally, uint32_t quantity, enum cali_statistic kind);

/* From the sums of the one time that a foreign file has, gives the others, and the totals. */
enum status tally_derive(struct tally *tally);

static inline uint32_t tally_node(const struct tally *tally, uint32_t row)
{
    return g_array_index(tally->nodes, uint32_t, row);
}

/* The nearest whole number that fits. NaN is 0. */
static inline uint64_t whole_of(long double value)
{
    return value > 0 ? (uint64_t)MIN(value + 0.5L, (long double)INT64_MAX * 2) : 0;
}

/* Gives the profile the statistics of a tally of all records. */
enum status cali_add_statistics(struct tally *tally);
