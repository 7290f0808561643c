/* Finds the same place in the code in several profiles, though the program was rebuilt between
 * them and its lines have moved. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

struct matching;

/* Takes time in proportion to n log n, for n nodes. The profiles outlive the result. */
struct matching *matching_create(const struct profile *const *profiles, size_t count);
void matching_destroy(struct matching *matching);

uint32_t matching_place_count(const struct matching *matching);

/* A node's place, which is below the count; NONE for a node outside the tree. Calls that the
 * compiler made from one line share a place. */
uint32_t matching_place(const struct matching *matching, size_t profile, uint32_t node);
