/* Whether a rank's memory keeps growing. docs/resources.md has the rule. */
#pragma once

#include "core/profile/rank.h"

/* Of anonymous memory, in bytes and in nanoseconds of the run. */
struct growth {
    double from, to;
    double since, until;
};

/* From the rank's bins. False if it does not keep growing. */
bool growth_find(const struct rank *rank, struct growth *growth);
