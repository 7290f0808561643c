/* What a profile that was read from another format does not hold. A metric that it lacks is one
 * that no rank measured. The rest is stated here, so that no report shows a zero in its place. */
#pragma once

#include "core/profile/profile.h"

#include <math.h>

/* Keys of FACT_RUN. The first names the format. The second has a word for each gap, with spaces
 * between: those below, and the names of totals. */
#define FACT_IMPORTED "imported"
#define FACT_GAPS "absent"
#define GAP_RANKS "rank_values" /* there are only statistics over the ranks */
#define GAP_HOSTS "hosts"

/* Such a profile has no table of a rank but its rows, no call paths, no sizes of messages and no
 * lengths of visits. */
bool profile_is_imported(const struct profile *profile);

bool profile_lacks(const struct profile *profile, const char *gap);

/* How many ranks there are to list: all that the profile has, or none. */
static inline uint32_t profile_listed_ranks(const struct profile *profile)
{
    return profile_lacks(profile, GAP_RANKS) ? 0 : profile->rank_count;
}

/* As total_is_known(), for a total of this profile. */
bool profile_knows_total(const struct profile *profile, enum total total, uint64_t value);

/* In place of a spread's ranks. With RANGE_UNKNOWN as its `min_rank`, only its sum is known. */
enum { RANK_UNKNOWN = -1, RANGE_UNKNOWN = -2 };

static inline bool spread_has_range(struct spread spread)
{
    return spread.min_rank != RANGE_UNKNOWN;
}

static inline bool spread_has_deviation(struct spread spread)
{
    return !isnan(spread.squares);
}

/* NaN if it has none. */
static inline double spread_known_deviation(struct spread spread, uint32_t ranks)
{
    return spread_has_deviation(spread) ? spread_deviation(spread, ranks) : NAN;
}
