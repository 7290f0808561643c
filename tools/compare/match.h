/* Finds the same place in the code in several profiles, though the program was rebuilt between
 * them and its lines have moved. */
#pragma once

#include "core/profile/profile.h"

/* Gives each node a place, and returns how many places there are. `places[i]` becomes those of the
 * ith profile, by node, and is freed with g_free(). A row of a flat table has NONE. Calls that
 * the compiler made from one line share a place, and so do call paths with one caller_of(). Takes
 * time in proportion to n log n, for n nodes.
 */
uint32_t match_places(const struct profile *const *profiles, size_t count, uint32_t **places);
