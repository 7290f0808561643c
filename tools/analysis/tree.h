/* Facts about a profile's tree that views and findings both need. Arrays are freed with g_free().
 */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

/* Lists of children in the order of their numbers. NONE ends a list. */
struct children {
    uint32_t first_root;
    uint32_t *first, *next; /* by node */
};

/* Lists the nodes of the tree that some rank reached. */
struct children children_of(const struct profile *profile);
void children_clear(struct children *children);

/* Whether a node is in the tree, and its time or its samples are those of a thread. */
static inline bool node_is_on_host(const struct node *node)
{
    return node_kind_in_tree(node->kind) && !kind_is(node->kind, KIND_OWN_CLOCK);
}

/* Whether a node is a call that starts MPI, which comes before the run. */
static inline bool node_starts_mpi(const struct node *node)
{
    return node->classes & CALL_STARTS;
}

/* Whether a node is a sampled frame that stands for an MPI call, or lies in one of MPI's libraries.
 * No frames hang below one. */
bool node_is_mpi_frame(const struct profile *profile, const struct node *node);

/* Whether `text` is all of the node's name or of its site's place, as bytes or as they are shown.
 * Overwrites `scratch`. */
bool node_answers_to(const struct profile *profile, const struct node *node, const char *text,
                     GString *scratch);

/* Whether a node is a call to another runtime than MPI, or lies in one. */
bool node_is_in_runtime(const struct profile *profile, uint32_t node);

static inline bool node_is_file_call(const struct node *node)
{
    return node->classes & CALL_FILE;
}

/* By node, the nanoseconds that percentages use, summed over ranks: main_time less that of starting
 * MPI, a sampled frame's sample_time, or an interval's time. */
double *tree_times_in_run(const struct profile *profile);

/* The first node that starts MPI, or 0. Nodes are in the order of their first visits. */
uint32_t tree_first_start(const struct profile *profile);

/* By node, whether its time is known to have a part from before the run: MPI starts inside it, or
 * its only visit began before that. No finding may name such code, or quote its time. */
bool *tree_began_before_run(const struct profile *profile);

/* By node, its nanoseconds on the critical path, with all below it but MPI, summed over ranks. */
double *tree_critical_code(const struct profile *profile);
