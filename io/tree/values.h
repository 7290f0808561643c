/* Turns the values of recorded nodes into those of a call tree's rows, one metric at a time. */
#pragma once

#include "io/tree/call_tree.h"

struct conversion {
    const struct call_tree *tree;
    const struct rank *rank; /* null for the sums over all ranks */
    uint128 *by_node, *by_row;
};

void conversion_open(struct conversion *conversion, const struct call_tree *tree,
                     const struct rank *rank);
void conversion_close(struct conversion *conversion);

/* The values of one metric by row, until the next call. Null if all are zero. */
const uint128 *conversion_run(const struct conversion *conversion, uint32_t index);
