/* The code between two successive MPI calls, as a place that a person can open. */
#pragma once

#include "io/landmarks.h"

struct passage {
    char *text; /* safe, such as "in pressure, flow.c:14-18" */

    /* In the innermost function that holds both calls: where the code starts, and where it ends.
     * Neither has a site if that function is not known. */
    struct frame from, to;
};

static inline bool passage_has_lines(struct frame from, struct frame to)
{
    return from.source.line && to.source.line && strcmp(from.source.file, to.source.file) == 0;
}

/* Each is a call or a call path. `next` is null for MPI_Finalize. The caller frees the text. */
struct passage passage_between(const struct profile *profile, const struct node *previous,
                               const struct node *next);
