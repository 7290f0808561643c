/* The words with which the option --node picks call paths. */
#pragma once

#include "tools/analysis/callers.h"

/* Picks the call paths that pass through a place, such as "flow.c:18", or through several, the
 * innermost first: "MPI_Send from halo.c:7 from flow.c:18". A function's name stands for any place
 * in it, but alone only with `by_function`. Sets `picked`, by node, for those paths; or for their
 * call in their stead, if they are all that it has. Returns how many it set. */
uint32_t pick_paths(const struct profile *profile, const char *text, bool by_function,
                    bool *picked);

/* Sets `picked` for the nodes on the host that answer to `text`, or else as pick_paths() does. */
void pick_exactly(const struct profile *profile, const char *text, bool *picked);

/* A short text that picks just this set, as far as any does. Freed with g_free(). */
char *word_for_set(const struct callers *callers, uint32_t index);
