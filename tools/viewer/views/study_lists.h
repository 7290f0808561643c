/* The lists that are made of a study: which rows each has, in what order, and with what figures.
 * Text, JSON, CSV and the page all go by this. */
#pragma once

#include "tools/viewer/views/study.h"

enum list_id {
    LIST_WAITS,
    LIST_CAUSES,
    LIST_PATH_CODE,
    LIST_PATH_CALLS,
    LIST_PATH_REGIONS,
    LIST_COUNT,
};

struct list_column {
    const char *key, *heading;
    enum {
        SHOW_SHARE, /* of the run: of the list's tally as it is, or per rank */
        SHOW_SUM,
        SHOW_MEAN,
        SHOW_MAX,
        SHOW_TRANSFER, /* the mean of the time that is no waiting */
        SHOW_EXCESS,   /* the list's tally, less the mean of this one */
        SHOW_SHARE_PER_RANK,
    } show;
    enum tally tally;
    enum {
        NEED_ALWAYS,
        NEED_IF_ANY,  /* a table leaves it out if it is small in all rows */
        NEED_IF_ROOM, /* other columns add up to it */
    } need;
};

enum { MOST_LIST_COLUMNS = 8 };

struct list_kind {
    const char *key, *heading;
    const char *prefix; /* of a label that is not under that heading */
    enum tally tally;   /* what it is sorted by, and whose ranks it names */
    bool of_calls;
    struct list_column columns[MOST_LIST_COLUMNS]; /* up to one with no key */
};

extern const struct list_kind list_kinds[LIST_COUNT];

struct list_limits {
    double least_share; /* of the run: a smaller row is left out, unless it is the first */
    uint32_t top;
};

struct list {
    const struct study *study;
    const struct list_kind *kind;
    GArray *rows; /* of uint32_t, the largest first */
    uint32_t left_out;
    double left_out_sum; /* of the tally */
};

struct list list_make(const struct study *study, enum list_id id, struct list_limits limits);
void list_clear(struct list *list);

static inline uint32_t list_row(const struct list *list, unsigned index)
{
    return g_array_index(list->rows, uint32_t, index);
}

static inline const struct leaders *list_leaders(const struct list *list, uint32_t row)
{
    return &list->study->rows[row].tallies[list->kind->tally];
}

/* Whether its rows stand for the code before their calls. */
static inline bool list_is_of_code(const struct list *list)
{
    return list->kind->tally == TALLY_CAUSED || list->kind->tally == TALLY_CRITICAL_BEFORE;
}

static inline bool column_is_share(const struct list_column *column)
{
    return column->show == SHOW_SHARE || column->show == SHOW_SHARE_PER_RANK;
}

/* In nanoseconds, unless it is a share. NaN if it is not known. */
double list_value(const struct list *list, const struct list_column *column, uint32_t row);
