/* Adds what hwloc says of this host to a profile. Other hosts cannot be asked. */
#pragma once

#include "core/profile/rank.h"

struct topology_source {
    struct rank_source ranks;
    bool is_given;
};

/* Gives the ranks of `source->ranks`. The first that ran on this host gains its topology, unless
 * hwloc fails or the build has none. */
struct rank_source topology_add(struct topology_source *source);
