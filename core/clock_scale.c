#include "core/clock_scale.h"

#include "core/clock.h"

#include <math.h>

/* No working clock drifts from another by more than this. */
#define MOST_DRIFT 0.001

/* A drift is believed only if the errors of the two comparisons cannot explain it. */
struct clock_scale clock_scale_choose(struct clock_fix own, double tick_length,
                                      const struct clock_fix fixes[2])
{
    struct clock_fix first = fixes[0], last = fixes[1];
    struct clock_scale scale = {.origin = first.date ? first : own, .tick_length = tick_length};
    scale.error = scale.origin.error;
    if (!first.date || !last.date || last.ticks <= first.ticks)
        return scale;
    scale.aligned = true;
    scale.error = first.error > last.error ? first.error : last.error;
    double span = (double)(last.ticks - first.ticks) * tick_length;
    double miss = (double)(int64_t)(last.date - first.date) - span;
    double drift = fabs(miss / span) < MOST_DRIFT ? miss / span : copysign(MOST_DRIFT, miss);
    if (fabs(miss) > (double)first.error + (double)last.error)
        scale.tick_length *= 1 + drift;
    else if (last.error < first.error)
        scale.origin = last;
    return scale;
}

uint64_t clock_date_after(uint64_t date, double nanoseconds)
{
    return date + (fabs(nanoseconds) < 0x1p62 ? (uint64_t)(int64_t)nanoseconds : 0);
}

uint64_t clock_scale_date(const struct clock_scale *scale, uint64_t ticks)
{
    double since = (double)(int64_t)(ticks - scale->origin.ticks) * scale->tick_length;
    return clock_date_after(scale->origin.date, since);
}

uint64_t clock_scale_span(const struct clock_scale *scale, uint64_t end, uint64_t ticks)
{
    return ticks_between(clock_scale_date(scale, end - ticks), clock_scale_date(scale, end));
}
