/* A rank's place in the binomial tree, in which a subtree is a run of consecutive ranks. For the
 * files of this folder alone. */
#pragma once

#include "reduce/pmpi.h"

enum { MOST_CHILDREN = 31 };

struct family {
    MPI_Comm comm;
    int id, size, parent, child_count;
    int children[MOST_CHILDREN]; /* ascending */
};

struct family family_of(MPI_Comm comm);
