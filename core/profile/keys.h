/* Numbers that stand for nodes in any profile of a job, so that ranks can speak of their nodes
 * before their trees are merged. */
#pragma once

#include "core/profile/profile.h"

/* By node: a hash of its path, never 0. From malloc; null if memory is short. It depends on the
 * names that were recorded, so it must be taken before symbols are resolved. */
uint32_t *node_keys(const struct profile *profile);
