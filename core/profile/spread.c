/* Squares are joined by the pairwise formula of Chan, Golub and LeVeque, which keeps its precision
 * when the deviation is tiny beside the mean. */
#include "core/profile/spread.h"

#include <math.h>

/* Converting all 128 bits is a slow library call. */
static double to_double(uint128 value)
{
    return LIKELY(value <= INT64_MAX) ? (double)(int64_t)value : (double)value;
}

/* What joining two groups adds to their squares. */
static double squares_between(uint128 a_sum, uint64_t a_count, uint128 b_sum, uint64_t b_count)
{
    double a = (double)a_count, b = (double)b_count;
    double gap; /* between the means, times both counts */
    if (LIKELY((a_count | b_count) >> 32 == 0 && (a_sum | b_sum) >> 96 == 0)) {
        uint128 left = a_sum * b_count, right = b_sum * a_count;
        gap = to_double(left > right ? left - right : right - left);
    } else {
        gap = to_double(a_sum) * b - to_double(b_sum) * a;
    }
    return gap * gap / (a * b * (a + b));
}

struct spread spread_join(struct spread a, uint32_t a_ranks, struct spread b, uint32_t b_ranks)
{
    if (!a_ranks || !b_ranks)
        return b_ranks ? b : a;
    a.squares += b.squares + squares_between(a.sum, a_ranks, b.sum, b_ranks);
    a.sum += b.sum;
    if (b.min < a.min || (b.min == a.min && b.min_rank < a.min_rank)) {
        a.min = b.min;
        a.min_rank = b.min_rank;
    }
    if (b.max > a.max || (b.max == a.max && b.max_rank < a.max_rank)) {
        a.max = b.max;
        a.max_rank = b.max_rank;
    }
    return a;
}

double spread_mean(struct spread spread, uint32_t ranks)
{
    return ranks ? to_double(spread.sum) / ranks : 0;
}

double spread_deviation(struct spread spread, uint32_t ranks)
{
    return ranks && spread.squares > 0 ? sqrt(spread.squares / ranks) : 0;
}

struct visits visits_join(struct visits a, struct visits b)
{
    if (!a.count || !b.count)
        return b.count ? b : a;
    a.squares += b.squares + squares_between(a.sum, a.count, b.sum, b.count);
    a.sum += b.sum;
    a.count += b.count;
    a.min = b.min < a.min ? b.min : a.min;
    a.max = b.max > a.max ? b.max : a.max;
    return a;
}

double visits_mean(struct visits visits)
{
    return visits.count ? to_double(visits.sum) / (double)visits.count : 0;
}

double visits_deviation(struct visits visits)
{
    return visits.count && visits.squares > 0 ? sqrt(visits.squares / (double)visits.count) : 0;
}
