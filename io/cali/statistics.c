/* A file that has only statistics over ranks. */
#include "io/cali/tally.h"
#include "io/gaps.h"

/* Caliper prints six decimals of a second. */
static const long double rounding = 1e3L;

static long double cell_at(const struct tally *tally, uint32_t quantity, enum cali_statistic kind,
                           uint32_t row)
{
    const long double *cells = tally_cells(tally, quantity, kind);
    return cells && cells[row] >= 0 ? cells[row] : NAN;
}

/* Caliper's mean is over the ranks that reached the node, so the sum tells how many did. Returns 0
 * if it does not. `ranks` is the job's, or 0. */
static uint32_t ranks_by_mean(const struct tally *tally, uint32_t row, uint32_t ranks)
{
    for (uint32_t metric = METRIC_TIME; metric <= METRIC_SELF_TIME; metric++) {
        long double sum = cell_at(tally, metric, STATISTIC_SUM, row);
        long double mean = cell_at(tally, metric, STATISTIC_MEAN, row);
        if (!(sum > 0 && mean > 0))
            continue;
        if (ranks)
            return sum >= (mean - rounding) * ranks ? ranks
                                                    : (uint32_t)MAX(whole_of(sum / mean), 1);
        return (uint32_t)MIN(whole_of(sum / (mean + rounding)), CALI_MOST_RANKS);
    }
    return 0;
}

static enum status count_ranks(const struct tally *tally)
{
    const struct reading *reading = tally->reading;
    struct profile *profile = reading->profile;
    profile->job_size = reading->stated_size;
    for (uint32_t row = 0; !reading->stated_size && row < tally->nodes->len; row++)
        profile->job_size = MAX(profile->job_size, ranks_by_mean(tally, row, 0));
    if (!profile->job_size)
        return status_fail(STATUS_BAD_DATA,
                           "%s has statistics over ranks, but does not say over how many: it has "
                           "no global " CALI_JOB_SIZE,
                           reading->file.path);
    if (!reading->stated_size)
        profile->rank_count = profile->finished_count = profile->job_size;
    profile->rank_count = CLAMP(profile->rank_count, 1, profile->job_size);
    profile->finished_count = MIN(profile->finished_count, profile->rank_count);
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        profile->metrics[i].ranks = MIN(profile->metrics[i].ranks, profile->rank_count);
        profile->metrics[i].first_rank = RANK_UNKNOWN;
    }
    return STATUS_OK;
}

static void count_present(const struct tally *tally)
{
    const struct reading *reading = tally->reading;
    struct profile *profile = reading->profile;
    for (uint32_t row = OUTSIDE_ROW + 1; row < tally->nodes->len; row++) {
        uint32_t present = reading->is_own ? 0 : ranks_by_mean(tally, row, profile->rank_count);
        profile->nodes[tally_node(tally, row)].ranks_present =
            present ? present : profile->rank_count;
    }
    for (unsigned i = 0; i < reading->file.records->len; i++) {
        const struct cali_record *record = CALI_AT(&reading->file, records, cali_record, i);
        if (record->node != NONE && record->ranks_present != NONE)
            profile->nodes[record->node].ranks_present =
                CLAMP(record->ranks_present, 1, profile->rank_count);
    }
}

static enum status supply_sums(struct tally *tally)
{
    struct profile *profile = tally->reading->profile;
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        const long double *means = tally_cells(tally, metric, STATISTIC_MEAN);
        if (!means || tally_cells(tally, metric, STATISTIC_SUM))
            continue;
        long double *sums = tally_open_cells(tally, metric, STATISTIC_SUM);
        if (!sums)
            return STATUS_BAD_DATA;
        for (uint32_t row = 0; row < tally->nodes->len; row++)
            sums[row] = means[row] * profile->rank_count;
        if (profile_warn(profile,
                         "the file has means of %s, and no sums. They count for all ranks, which "
                         "is too much where only some ranks came",
                         profile->metrics[metric].name))
            return STATUS_NO_MEMORY;
    }
    return STATUS_OK;
}

static int32_t rank_at(const struct tally *tally, uint32_t quantity, enum cali_statistic kind,
                       uint32_t row)
{
    long double rank = cell_at(tally, quantity, kind, row);
    return rank < tally->reading->profile->job_size ? (int32_t)rank : RANK_UNKNOWN;
}

/* The file's statistics cover `covered` of the `ranks`, and the others have zeros. */
static struct spread spread_at(const struct tally *tally, uint32_t quantity, uint32_t row,
                               uint32_t covered, uint32_t ranks)
{
    long double sum = fmaxl(cell_at(tally, quantity, STATISTIC_SUM, row), 0);
    long double min = cell_at(tally, quantity, STATISTIC_MIN, row);
    long double max = cell_at(tally, quantity, STATISTIC_MAX, row);
    long double variance = cell_at(tally, quantity, STATISTIC_VARIANCE, row);
    uint64_t mean = whole_of(ceill(sum / ranks));
    struct spread spread = {.sum = (uint128)(fminl(sum, (long double)mean * ranks) + 0.5L),
                            .min = mean,
                            .max = mean,
                            .min_rank = RANGE_UNKNOWN,
                            .max_rank = RANK_UNKNOWN,
                            .squares = NAN};
    if (!(min <= max) || (sum > 0 && !whole_of(max)))
        return spread;
    spread.min = covered < ranks ? 0 : whole_of(min);
    spread.max = whole_of(max);
    spread.min_rank = rank_at(tally, quantity, STATISTIC_MIN_RANK, row);
    spread.max_rank = rank_at(tally, quantity, STATISTIC_MAX_RANK, row);
    long double squares = variance * covered + (sum * sum / covered - sum * sum / ranks);
    long double most = (long double)spread.max * spread.max * ranks;
    spread.squares = (double)(squares > most ? most : squares); /* NaN stays */
    return spread;
}

static enum status add_spreads(const struct tally *tally, uint32_t metric)
{
    struct profile *profile = tally->reading->profile;
    uint32_t ranks = profile->metrics[metric].ranks;
    if (!ranks || !tally_cells(tally, metric, STATISTIC_SUM))
        return STATUS_OK;
    for (uint32_t row = OUTSIDE_ROW + 1; row < tally->nodes->len; row++) {
        uint32_t node = tally_node(tally, row);
        uint32_t covered = tally->reading->is_own ? ranks : profile->nodes[node].ranks_present;
        if (!profile_set_spread(profile, metric, node,
                                spread_at(tally, metric, row, covered, ranks)))
            return status_no_memory();
    }
    return STATUS_OK;
}

/* No rank's run is known, but the longest is no shorter than any one node's time on any rank. */
static void bound_run(struct profile *profile)
{
    struct spread *run = &profile->totals[TOTAL_RUN];
    for (uint32_t node = 0; node < profile->node_count; node++)
        if (!kind_is(profile->nodes[node].kind, KIND_OWN_CLOCK))
            run->max = MAX(run->max, profile_spread(profile, METRIC_TIME, node).max);
}

enum status cali_add_statistics(struct tally *tally)
{
    struct reading *reading = tally->reading;
    struct profile *profile = reading->profile;
    enum status status = count_ranks(tally);
    if (status)
        return status;
    count_present(tally);
    status = supply_sums(tally);
    if (!status && !reading->is_own)
        status = tally_derive(tally);
    for (uint32_t metric = 0; !status && metric < profile->metric_count; metric++)
        status = add_spreads(tally, metric);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        profile->totals[total] = spread_at(tally, FIRST_TOTAL + total, OUTSIDE_ROW,
                                           profile->rank_count, profile->rank_count);
    if (!reading->has_total[TOTAL_USEFUL]) /* comparisons divide it among the regions */
        profile->totals[TOTAL_USEFUL] = profile->totals[TOTAL_RUN];
    if (!spread_has_range(profile->totals[TOTAL_RUN]))
        bound_run(profile);
    return status;
}
