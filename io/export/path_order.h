/* Puts the stretches of the critical path in order over all ranks, to draw where it changes rank.
 */
#pragma once

#include "core/profile/timeline.h"

#include <glib.h>

struct path_step {
    uint64_t start, end;
    uint32_t lane;
};

/* Starts zeroed. */
struct path_order {
    GArray *steps; /* of struct path_step */
};

void path_order_add(struct path_order *order, uint32_t lane, const struct timeline *timeline);

/* Call it once, after the last rank. */
void path_order_sort(struct path_order *order);

/* Whether the path goes from step `index` straight to another rank. If the order lacks some ranks,
 * it may have gone through one of those, so the two must follow each other closely. */
bool path_order_hops(const struct path_order *order, unsigned index, bool has_all_ranks);

void path_order_clear(struct path_order *order);
