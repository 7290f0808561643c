/* OpenMP's parallel regions and locks by their place in the source, whatever the runtime and the
 * path. The view `threads` shows these figures, and findings quote them. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

static inline bool node_is_team(const struct node *node)
{
    return node->kind == NODE_PARALLEL || node->kind == NODE_TEAM;
}

/* The best measure of imbalance that the profile has; NONE if it has no parallel region. */
uint32_t teams_imbalance_metric(const struct profile *profile);

/* Times are nanoseconds of the mean rank. */
struct team_site {
    uint32_t node; /* the path with the most time */
    uint128 calls;
    uint64_t threads; /* the most */
    double time, main_time, imbalance, lock_delay, serial_before;
};

/* Both give struct team_site, the longest time first. A lock's time is the waiting for it. */
GArray *teams_list(const struct profile *profile);
GArray *teams_list_locks(const struct profile *profile);
