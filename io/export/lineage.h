/* The path from the root to each node of a profile, for an export that names it. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

/* The ancestors that a path names. The rest are a count, or the paths of a deep recursion would
 * take the square of its depth. */
enum { PATH_DEPTH = 256 };

struct lineage {
    uint32_t *depths; /* by node; a root has 0 */
    uint32_t *heads;  /* by node: the last of its ancestors that its path names */
};

struct lineage lineage_of(const struct profile *profile);
void lineage_clear(struct lineage *lineage);

/* Appends the `label` of each node from the root down to `node`, with `separator` between. */
void lineage_append(const struct lineage *lineage, GString *text, uint32_t node, char separator,
                    void (*label)(GString *text, const void *context, uint32_t node),
                    const void *context);
