/* Statistics that can be joined in any order. All but `squares` are exact. */
#pragma once

#include "core/compiler.h"

#include <stdint.h>

/* One value per rank. How many ranks is kept by the owner, once for many spreads. */
struct spread {
    uint128 sum; /* nanoseconds over a whole machine pass 64 bits within a day */
    uint64_t min, max;
    int32_t min_rank, max_rank; /* the lowest on a tie */
    double squares;             /* the sum of squared distances from the mean */
};

/* The lengths of single visits, in nanoseconds. */
struct visits {
    uint128 sum;
    uint64_t count, min, max;
    double squares; /* the sum of squared distances from the mean */
};

static inline struct spread spread_of(uint64_t value, int32_t rank)
{
    return (struct spread){
        .sum = value, .min = value, .max = value, .min_rank = rank, .max_rank = rank};
}

struct spread spread_join(struct spread a, uint32_t a_ranks, struct spread b, uint32_t b_ranks);
double spread_mean(struct spread spread, uint32_t ranks);
double spread_deviation(struct spread spread, uint32_t ranks);

struct visits visits_join(struct visits a, struct visits b);
double visits_mean(struct visits visits);
double visits_deviation(struct visits visits);
