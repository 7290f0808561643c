/* Decides for which calls a comparison tells the callers apart: for those whose callers did not all
 * change alike. Any other stays one term, so that a change is not cut into parts too small to see.
 */
#pragma once

#include "tools/compare/terms.h"

/* By place, as match_places() gave them. None is split unless all runs have call paths. Freed with
 * g_free(). */
bool *choose_splits(const struct lineup *lineup, uint32_t *const *places, uint32_t place_count);

bool lineup_has_paths(const struct lineup *lineup);
