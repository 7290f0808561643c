/* The one tree of a profile's regions, functions and calls, made of its call paths and samples.
 *
 * Regions and the like keep their nesting and their values. The stack of a call or a sample hangs
 * below the region that it lay in, less the frames that the rows above stand for already. Frames
 * are joined by function, and so is direct recursion.
 *
 * A frame was never timed. Its time is that of the rows below it, and of its own samples outside
 * MPI. Without samples, the code before each call is a row beside that call, unless regions hold
 * that time. */
#pragma once

#include "io/profile_file.h"

#include <glib.h>

/* What the frames with one `number` stand for. */
struct tree_function {
    const char *name;
    uint32_t module;
    bool has_symbol; /* or else its name is a module, mostly with an offset */
    bool is_own;
    size_t name_length;    /* without its parameters */
    const char *bare_name; /* without its scope too */
};

/* Zeroed but for `recorded`, if that has no call paths. */
struct call_tree {
    const struct profile *recorded;

    /* It has the metrics of `recorded`, and its rows outside the tree, and refers to its sites and
     * names. A frame's site, if any, is where the user's own code calls it. */
    struct profile *rows;
    GArray *functions; /* of struct tree_function */
    GStringChunk *names;
    bool has_samples;

    /* By recorded node; or NONE. A call that is split has the row of its heaviest path. */
    uint32_t *row_of;
    uint32_t *before_of; /* the row of the code before it */

    bool **only_sums; /* by metric, then row; either may be null. See call_tree_knows_spread(). */
};

/* Reads no rank, and is linear in the nodes and their frames. Clear `tree` on failure too. */
enum status call_tree_make(struct call_tree *tree, const struct profile *recorded);
void call_tree_clear(struct call_tree *tree);

/* The profile whose nodes a view shows. */
static inline const struct profile *call_tree_rows(const struct call_tree *tree)
{
    return tree->rows ? tree->rows : tree->recorded;
}

/* Sums are always right. The rest of a spread cannot be told from those of several nodes, and for
 * METRIC_TIME nor can `ranks_present`. */
static inline bool call_tree_knows_spread(const struct call_tree *tree, uint32_t metric,
                                          uint32_t row)
{
    return !tree->only_sums || !tree->only_sums[metric] || !tree->only_sums[metric][row];
}

/* Completes the spreads from every rank's rows, if the file has them all. */
enum status call_tree_measure_spreads(struct call_tree *tree, struct profile_file *file);

/* Gives `into`, which starts zeroed, the id and the rows that `rank` has in the tree. */
void call_tree_convert_rank(const struct call_tree *tree, const struct rank *rank,
                            struct rank *into);

/* Appends what a row is called, with no word for its kind. Below its function, a call needs only
 * its place: "MPI_Send at heat.c:42". */
void call_tree_label(const struct call_tree *tree, uint32_t row, GString *label);

/* The same for a frame, without its parameters, which would take the room of other names. */
void call_tree_label_function(const struct call_tree *tree, const struct node *frame,
                              GString *label);

static inline const struct tree_function *call_tree_function(const struct call_tree *tree,
                                                             const struct node *frame)
{
    return &g_array_index(tree->functions, struct tree_function, frame->number);
}

/* Whether it is a call to another runtime than MPI that is known by its whole path. */
static inline bool node_has_callers(const struct profile *profile, const struct node *node)
{
    return node->kind == NODE_CALL && node->site != NONE &&
           profile->sites[node->site].caller != NONE;
}

/* Whether a node is the sampled frame that stands for an MPI call, and has only the call's name. */
static inline bool node_is_sampled_call(const struct node *node)
{
    return node->kind == NODE_SAMPLE && node->site == NONE && g_str_has_prefix(node->name, "MPI");
}
