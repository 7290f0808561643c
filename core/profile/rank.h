/* One rank's own values. Its node and metric numbers are those of some profile. */
#pragma once

#include "core/profile/schema.h"

/* Frees the arrays, which come from malloc, and zeroes `rank`. */
void rank_clear(struct rank *rank);

/* Frees the rows and columns, and keeps the rest. */
void rank_drop_rows(struct rank *rank);

/* Frees and zeroes the timeline, and keeps the rest. */
void rank_drop_timeline(struct rank *rank);

/* It borrows the names. */
static inline struct rank_head rank_head(const struct rank *rank)
{
    return (struct rank_head){rank->id,       rank->pid,      rank->host,
                              rank->finished, rank->has_rows, rank->executable};
}

static inline bool rank_has_table(const struct rank *rank, enum table_id id)
{
    return id == TABLE_ROWS ? rank->has_rows
                            : !rank_tables[id].in_timeline || rank->timeline.traced;
}

/* A rank's part of one table. */
struct entries {
    char *first;
    uint32_t count;
};

struct entries rank_entries(const struct rank *rank, const struct rank_table *table);

/* Gives the rank `count` zeroed entries in place of none. `first` is null if memory is short. */
struct entries rank_open_entries(struct rank *rank, const struct rank_table *table, uint32_t count);

/* Holds the rank's entries to the targets and orders of the table's fields. Sets `*broken` to one
 * that breaks a rule, or to NONE. False if memory is short. */
bool rank_check(const struct rank *rank, const struct rank_table *table,
                const struct profile *profile, uint32_t *broken);

static inline uint64_t rank_value(const struct rank *rank, uint32_t metric, uint32_t row)
{
    const uint64_t *values = metric < rank->column_count ? rank->columns[metric].values : NULL;
    return values ? values[row] : 0;
}

/* The visits of a row, and a row of visits. A row rounds their deviation. */
struct visits rank_visits(const struct rank *rank, uint32_t row);
struct row row_of_visits(uint32_t node, struct visits visits);

/* Gives ranks one at a time, ascending, so that memory holds only one. */
struct rank_source {
    /* Replaces the content of `rank`, which starts zeroed and which the caller clears at the end.
     * Sets `*done` instead when there are no more. */
    enum status (*next)(void *context, struct rank *rank, bool *done);
    void *context;
};
