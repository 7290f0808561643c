#include "tests/unit/simulation/skew.h"

/* In nanoseconds: how long before the run the clocks are first compared; and rounding. */
enum { LEAD = 1000000, ROUNDING = 2 };

uint64_t skew_ticks(const struct skew *skew, uint64_t time)
{
    return skew->offset + (uint64_t)((double)(time - RUN_EPOCH + LEAD) * skew->rate);
}

static struct clock_fix compare(const struct skew *skew, struct run *run, uint64_t time,
                                uint64_t error)
{
    uint64_t date = time - error + run_below(run, 2 * (uint32_t)error + 1);
    return (struct clock_fix){skew_ticks(skew, time), date, error};
}

struct skew skew_at_random(struct run *run, uint64_t error)
{
    uint64_t end = 0;
    for (int32_t rank = 0; rank < run->size; rank++)
        end = MAX(end, run->players[rank].now);
    double frequency = g_rand_double_range(run->random, 2, 4);
    struct skew skew = {.offset = (uint64_t)g_rand_int(run->random) << 20,
                        .rate = frequency * (1 + g_rand_double_range(run->random, -1e-4, 1e-4)),
                        .tick_length = 1 / frequency};
    struct clock_fix fixes[2];
    fixes[0] = skew.first = compare(&skew, run, RUN_EPOCH - LEAD, error);
    fixes[1] = compare(&skew, run, end + LEAD, error);
    struct clock_fix own = {skew.offset, RUN_EPOCH + skew.offset, 0};
    skew.scale = clock_scale_choose(own, skew.tick_length, fixes);
    return skew;
}

/* A drift that is too small to be believed may add the errors of both comparisons. */
static void correct(const struct skew *skew, uint64_t *time)
{
    uint64_t date = clock_scale_date(&skew->scale, skew_ticks(skew, *time));
    g_assert_cmpuint(MAX(date, *time) - MIN(date, *time), <=, 3 * skew->scale.error + ROUNDING);
    *time = date;
}

void skew_apply(const struct skew *skew, struct run *run, int32_t rank)
{
    correct(skew, &run->players[rank].start);
    correct(skew, &run->players[rank].now);
    for (uint32_t call = 0; call < run_call_count(run, rank); call++) {
        correct(skew, &run_call(run, rank, call)->start);
        correct(skew, &run_call(run, rank, call)->end);
    }
}
