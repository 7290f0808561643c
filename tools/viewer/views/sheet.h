/* What a listing is asked for, its columns, and their values. */
#pragma once

#include "io/text/page.h"
#include "io/tree/call_tree.h"
#include "tools/analysis/groups.h"

#include <glib.h>

/* What the user asked for, as typed. Each may be null or false. */
struct listing_options {
    char *sort, *metric, *columns, *top, *depth;
    char **filters;
    gboolean all, recorded;
};

/* Of the run. Smaller rows are folded. */
#define SMALLEST_SHARE 0.001

enum listing_shape { SHAPE_TREE, SHAPE_NAMES, SHAPE_SITES, SHAPE_FILES, SHAPE_OUTSIDE_TREE };

struct sheet;

struct listing {
    enum listing_shape shape;
    enum node_kind kind;           /* of the rows, for SHAPE_OUTSIDE_TREE; otherwise 0 */
    const struct profile *profile; /* of all ranks, or of one */
    struct profile_file *file;     /* of that profile; null if no rank will be read */
    const char *unfold;            /* how to see folded rows; null for "--all" */
    bool follows;                  /* another table: it is set apart, or left out if it is empty */
    bool has_estimates;            /* its metrics of waiting were not measured */
    uint32_t counter;              /* if not 0, a metric: only what bears on it is shown */
    void (*print_ending)(const struct sheet *sheet, const struct page *page); /* may be null */
};

static inline bool listing_has_time(const struct listing *listing)
{
    return listing->shape != SHAPE_OUTSIDE_TREE || kind_is(listing->kind, KIND_TIMED);
}

/* A column, or a key to sort by. */
struct field {
    const char *key, *heading;
    enum unit unit;
    uint32_t metric;
    enum field_part {
        PART_USUAL, /* the mean over ranks of a time, and the sum of anything else */
        PART_PEAK,  /* the largest over ranks, of a metric that does not add up */
        PART_MEAN,
        PART_MIN,
        PART_MAX,
        PART_MAX_RANK,
        PART_DEVIATION,
        PART_IMBALANCE,
        PART_SHARE,
        PART_RANKS,
        PART_VISIT_MEAN,
        PART_VISIT_MIN,
        PART_VISIT_MAX,
        PART_VISIT_DEVIATION,
        PART_RATE,
        PART_PER_SECOND,
        PART_SIZE,
        PART_RATIO, /* `metric` is its place in `ratios` */
    } part;
    int order;  /* for table_add_optional_column() */
    bool usual; /* shown without being asked for, if any row has a value */
};

/* A listing with its options understood. */
struct sheet {
    struct listing listing;
    struct groups groups;       /* zeroed, unless the shape's rows are groups */
    struct call_tree tree;      /* it has no rows, unless they are the sheet's */
    const struct profile *rows; /* the profile whose nodes are the rows */
    GPtrArray *origins;         /* by row, for call sites: see site_origins(); or null */
    double in_open_calls;       /* of the tree's top level: see struct open_calls */
    double *times_in_run;       /* by row: see measure_in_run() */
    uint32_t sample_time;       /* that metric, or NONE */
    uint32_t metric;            /* whose spread over ranks is shown */
    GArray *fields;             /* of struct field: all that there are */
    const struct field *sort;   /* null to sort by name, or by first appearance */
    bool sort_by_name;
    int32_t top, depth;
    const struct listing_options *options;

    /* Set by sheet_choose_rows(). */
    GArray *lines; /* of struct line, in order */
    uint32_t folded, cut;
    bool has_devices; /* some line is on a clock of its own */
};

struct line {
    uint32_t node, depth;
    uint32_t first; /* the row that starts a chain down to `node`; or `node` itself */
};

/* `sheet` must be cleared, on failure too. */
enum status sheet_open(struct sheet *sheet, const struct listing *listing,
                       const struct listing_options *options);
void sheet_clear(struct sheet *sheet);

/* NaN if the row has no such value. */
long double sheet_value(const struct sheet *sheet, const struct field *field, uint32_t node);

/* Appends what the row is called. */
void sheet_label(const struct sheet *sheet, uint32_t node, GString *label);

/* The same for a line: "solve > KSPSolve > ... > MPI_Allreduce". */
void sheet_label_line(const struct sheet *sheet, struct line line, GString *label);
