/* What the view ranks knows of each rank, or of each host. */
#pragma once

#include "io/profile_file.h"

#include <glib.h>

enum { MOST_NODE_METRICS = 3 };

/* A member's values are its totals, these three, and then the pick's. */
enum { VALUE_WAIT = TOTAL_COUNT, VALUE_CAUSED, VALUE_CRITICAL, FIRST_PICKED };

/* The nodes that --node picks, and the metrics that are shown of them. */
struct pick {
    bool *nodes, *outermost; /* by node; null if nothing is picked */
    uint32_t node_count;
    enum node_kind kind; /* of one of them, which is sampled only if all are */
    uint32_t metrics[MOST_NODE_METRICS], metric_count;
};

/* Picks by whole name or call site if any node has it, and otherwise by part of one. Call paths
 * are tried after each, as pick_paths() takes them. `metric` is as typed, or null for the ones that
 * suit the nodes. Times of different clocks cannot be added, so a device's nodes are picked only if
 * no others match. */
enum status pick_nodes(struct pick *pick, const struct profile *profile, const char *text,
                       const char *metric);
void pick_clear(struct pick *pick); /* on failure too */

/* One rank, or the sum of the ranks on one host. */
struct member {
    const char *host;       /* interned */
    const char *executable; /* interned; null for a host */
    int32_t id;             /* the lowest */
    GArray *ids;            /* of int32_t, for a host; otherwise null */
    uint32_t unfinished;
    bool has_estimates;                                   /* of waiting */
    long double values[FIRST_PICKED + MOST_NODE_METRICS]; /* NaN for none */
};

/* Reads `count` ranks from the `first`th, those on a host that holds `filter` if it is not null.
 * `*members` is a new array of struct member, ascending by rank, on failure too. */
enum status members_read(GArray **members, struct profile_file *file, const struct pick *pick,
                         const char *filter, uint32_t first, uint32_t count);

/* Replaces the ranks with their hosts. */
void members_join_hosts(GArray *members);
