#include "tools/fleet/trends.h"

#include "core/compiler.h"
#include "tools/analysis/median.h"

#include <math.h>

static const double most_traffic_change = 0.05;
static const double false_alarms = 0.01; /* the chance of any, in an archive with no change */

/* Jobs that ran at the same time, as those of an array do, share whatever slowed the machine then.
 * So together they are one measurement. */
struct point {
    unsigned first_job;
    double seconds;
    double place; /* among the points by `seconds`, from 1; ties share theirs */
};

static double seconds_of(const struct fleet_job *job)
{
    return job->digest->seconds;
}

static double bytes_of(const struct fleet_job *job)
{
    return job->digest->bytes_sent;
}

static double median_over(const GPtrArray *series, unsigned from, unsigned to,
                          double (*value)(const struct fleet_job *))
{
    double *values = g_new(double, to - from);
    for (unsigned i = from; i < to; i++)
        values[i - from] = value(fleet_job_at(series, i));
    double median = median_of(values, to - from);
    g_free(values);
    return median;
}

static struct point *point_at(const GArray *points, unsigned index)
{
    return &g_array_index(points, struct point, index);
}

static GArray *points_of(const GPtrArray *series)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(struct point));
    for (unsigned first = 0, next; first < series->len; first = next) {
        /* Dates are whole seconds. */
        double end = fleet_job_at(series, first)->start + seconds_of(series->pdata[first]) - 1;
        for (next = first + 1; next < series->len && fleet_job_at(series, next)->start < end;)
            next++;
        struct point point = {first, median_over(series, first, next, seconds_of), 0};
        g_array_append_val(points, point);
    }
    return points;
}

static int by_seconds(const void *left, const void *right)
{
    return COMPARE(((const struct point *)left)->seconds, ((const struct point *)right)->seconds);
}

static int by_first_job(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    return COMPARE(a->first_job, b->first_job);
}

static void give_places(GArray *points)
{
    g_array_sort(points, by_seconds);
    for (unsigned first = 0, next = 0; first < points->len; first = next) {
        while (next < points->len && !by_seconds(point_at(points, first), point_at(points, next)))
            next++;
        for (unsigned i = first; i < next; i++)
            point_at(points, i)->place = (first + 1 + next) / 2.0;
    }
    g_array_sort(points, by_first_job);
}

/* The first point of the later side, where Mann and Whitney's test best tells it from the earlier.
 * `*chance` is at most how often some split of unchanged runs would look as clear. */
static unsigned best_split(GArray *points, double *chance)
{
    give_places(points);
    double count = points->len, places = 0, best = -INFINITY;
    unsigned split = 0;
    for (unsigned early = 1; early + LEAST_TREND_JOBS <= points->len; early++) {
        places += point_at(points, early - 1)->place;
        double deviation = sqrt(early * (count - early) * (count + 1) / 12);
        double score = (early * (count + 1) / 2 - places) / deviation;
        if (early >= LEAST_TREND_JOBS && score > best) {
            best = score;
            split = early;
        }
    }
    *chance = erfc(best / G_SQRT2) / 2 * (count - 2 * LEAST_TREND_JOBS + 1);
    return split;
}

static double quantile_over(const GArray *points, unsigned from, unsigned to, double share)
{
    double *values = g_new(double, to - from);
    for (unsigned i = from; i < to; i++)
        values[i - from] = point_at(points, i)->seconds;
    double quantile = quantile_of(values, to - from, share);
    g_free(values);
    return quantile;
}

/* That test goes by order alone, so it may put a fast job on the slow side. This moves the split to
 * where the points lie nearest to their sides' medians. */
static unsigned refine_split(const GArray *points, unsigned split)
{
    double before = quantile_over(points, 0, split, 0.5);
    double after = quantile_over(points, split, points->len, 0.5);
    double distance = 0, least = INFINITY;
    for (unsigned early = 1; early < points->len; early++) {
        double seconds = point_at(points, early - 1)->seconds;
        distance += fabs(seconds - before) - fabs(seconds - after);
        if (distance < least) {
            least = distance;
            split = early;
        }
    }
    return split;
}

/* The later side is slower by more than the runs scatter, and still is at the end. */
static bool stands_out(const GArray *points, unsigned split, double before, double after)
{
    unsigned count = points->len;
    return MIN(split, count - split) >= LEAST_TREND_JOBS && fleet_is_slower(after, before) &&
           quantile_over(points, split, count, 0.25) > quantile_over(points, 0, split, 0.75) &&
           fleet_is_slower(quantile_over(points, count - LEAST_TREND_JOBS, count, 0.5), before);
}

/* One command may read an input that has changed. The bytes that it sends usually show that. */
static bool does_like_work(const GPtrArray *series, unsigned first_slow)
{
    double before = median_over(series, 0, first_slow, bytes_of);
    double after = median_over(series, first_slow, series->len, bytes_of);
    return fabs(after - before) <= most_traffic_change * before;
}

static const struct fleet_job *nearest(const GPtrArray *series, unsigned from, unsigned to,
                                       double seconds)
{
    const struct fleet_job *best = fleet_job_at(series, from);
    for (unsigned i = from; i < to; i++)
        if (fabs(seconds_of(series->pdata[i]) - seconds) <= fabs(seconds_of(best) - seconds))
            best = fleet_job_at(series, i);
    return best;
}

static void judge(GArray *trends, const GPtrArray *series, double most_chance)
{
    g_autoptr(GArray) points = points_of(series);
    if (points->len < 2 * LEAST_TREND_JOBS)
        return;
    double chance;
    unsigned split = refine_split(points, best_split(points, &chance));
    struct trend trend = {.series = series,
                          .first_slow = point_at(points, split)->first_job,
                          .before = quantile_over(points, 0, split, 0.5),
                          .after = quantile_over(points, split, points->len, 0.5)};
    if (chance > most_chance || !stands_out(points, split, trend.before, trend.after) ||
        !does_like_work(series, trend.first_slow))
        return;
    trend.fast = nearest(series, 0, trend.first_slow, trend.before);
    trend.slow = nearest(series, trend.first_slow, series->len, trend.after);
    trend.extra_hours = (series->len - trend.first_slow) * fmax(trend.slow->digest->cores, 0) *
                        (trend.after - trend.before) / 3600;
    g_array_append_val(trends, trend);
}

static int costliest_first(const void *left, const void *right)
{
    const struct trend *a = left, *b = right;
    return COMPARE(b->extra_hours, a->extra_hours);
}

GArray *trends_find(const GPtrArray *all_series, unsigned *compared)
{
    *compared = 0;
    for (unsigned i = 0; i < all_series->len; i++) {
        g_autoptr(GArray) points = points_of(all_series->pdata[i]);
        *compared += points->len >= 2 * LEAST_TREND_JOBS;
    }
    GArray *trends = g_array_new(FALSE, FALSE, sizeof(struct trend));
    for (unsigned i = 0; *compared && i < all_series->len; i++)
        judge(trends, all_series->pdata[i], false_alarms / *compared);
    g_array_sort(trends, costliest_first);
    return trends;
}
