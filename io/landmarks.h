/* The frames of a call that tell a person where it was made. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

/* The call that a call path is a part of. Any other node stands for itself. */
static inline const struct node *call_of(const struct profile *profile, const struct node *node)
{
    return kind_is(node->kind, KIND_PART) && node->parent != NONE ? &profile->nodes[node->parent]
                                                                  : node;
}

/* The sites of a call or of a call path, innermost first, as uint32_t. The first is the call's. */
GArray *frames_of(const struct profile *profile, const struct node *node);

/* Each is one of those sites, or NONE. */
struct landmarks {
    uint32_t first;
    uint32_t named; /* the innermost that has a function's name, of those inside `own` */
    uint32_t own;   /* the innermost in the user's own code */
};

struct landmarks landmarks_of(const struct profile *profile, const struct node *node);
