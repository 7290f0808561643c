/* Functions whose later calls were counted but not timed. A long call among those shows as time of
 * the caller, so reports say which they are. */
#pragma once

#include "core/profile/profile.h"

/* Over all ranks. */
uint128 throttled_calls(const struct profile *profile, uint32_t node);

/* Adds a warning that names them, if there are any. Symbols must be resolved. */
enum status throttled_warn(struct profile *profile);

/* A sentence about those whose time is in the own time of `scope`, which is NONE for the top level;
 * or null. Freed with g_free(). */
char *throttled_caveat(const struct profile *profile, uint32_t scope);
