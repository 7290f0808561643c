/* What the files of the JSON export share. */
#pragma once

#include "io/export/json_writer.h"
#include "io/export/source.h"

struct json_export {
    struct json_writer json;
    const struct source *source;
    const struct profile *profile; /* the source's */

    /* The tree's nodes come first, so that an id is a position in the array `nodes`. */
    uint32_t *order;      /* the node with each id */
    uint32_t *ids;        /* the id of each node, or NONE */
    uint32_t id_count;    /* without the call paths, which are listed inside their nodes */
    uint32_t *next_paths; /* by node: its first call path; by path: the next; or NONE */
};

/* Null for NONE, and for a node that the export leaves out. */
static inline void json_put_node_id(struct json_export *export, const char *key, uint32_t node)
{
    json_put_cell(&export->json, key, cell_index(node == NONE ? NONE : export->ids[node]));
}

/* Fills in the three arrays, which the caller frees. */
void json_number_nodes(struct json_export *export);

/* The member `nodes`, then one member for each kind of node outside the tree. */
enum status json_put_nodes(struct json_export *export);

/* The members sum, min, max, mean, stddev, min_rank and max_rank; null if `ranks` is 0. */
void json_put_spread(struct json_writer *json, enum unit unit, struct spread spread,
                     uint32_t ranks);
