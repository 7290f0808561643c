/* The stacks of calls and samples, as the functions of a call tree. */
#pragma once

#include "io/tree/call_tree.h"

struct step {
    uint32_t function; /* in the tree's `functions` */
    uint32_t from;     /* the site in the user's own code that calls this library; or NONE */
    uint32_t node;     /* the sampled frame; or NONE */
};

struct stacks {
    struct call_tree *tree;
    GArray *steps; /* the stack that was read last, outermost first */

    GHashTable *functions, *lines;
    struct known_site *sites;
    GArray *levels;        /* the functions of the known sites */
    uint32_t *function_of; /* by sampled frame; or NONE */
};

void stacks_open(struct stacks *stacks, struct call_tree *tree);
void stacks_close(struct stacks *stacks);

/* The innermost function that a site's step stands for. */
uint32_t stacks_function_at(struct stacks *stacks, uint32_t site);

/* That of a call path or of a runtime's call, or the one frame of an MPI node. Returns the site at
 * which to show the call: the line of a script that makes it through mpi4py or ctypes, whose frames
 * are left out. */
uint32_t stacks_read_call(struct stacks *stacks, uint32_t index);

/* Down to a sampled frame. Returns the node that it hangs below, or NONE. */
uint32_t stacks_read_sample(struct stacks *stacks, uint32_t index);

static inline struct step stacks_step(const struct stacks *stacks, unsigned index)
{
    return g_array_index(stacks->steps, struct step, index);
}
