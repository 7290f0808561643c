/* A metric split among the nodes of the tree, so that the parts add up: what a flame graph needs.
 */
#pragma once

#include "core/profile/profile.h"

/* Whether the metric is a time of the host's threads, to which the node's must not be added. */
bool is_on_another_clock(const struct profile *profile, uint32_t metric, uint32_t node);

/* By node, summed over ranks, and freed with g_free(). `metric` is no peak. */
uint128 *own_values(const struct profile *profile, uint32_t metric);
