/* Figures that follow from two metrics, such as instructions per cycle. */
#pragma once

#include "core/profile/profile.h"

struct ratio {
    const char *key, *heading, *meaning;
    struct ratio_part {
        enum metric_role role;
        const char *name; /* if the role is shared */
    } dividend, divisor;
    double scale;
    bool is_share;
};

extern const struct ratio ratios[];
extern const size_t ratio_count;

/* Whether every rank measured both metrics. Otherwise their sums would be of different ranks. */
bool ratio_is_measured(const struct ratio *ratio, const struct profile *profile);

/* Of the sums over ranks. NaN where the divisor is zero, or a part is never measured. */
double ratio_at(const struct ratio *ratio, const struct profile *profile, uint32_t node);
