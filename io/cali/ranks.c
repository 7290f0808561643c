/* A file that has each rank's values. */
#include "core/array.h"
#include "io/cali/tally.h"

#include <stdio.h>

/* By node, for one metric: how many of the ranks so far have a value that is not zero. */
struct coverage {
    uint32_t count;
    uint32_t leading; /* how many of those are the metric's first ranks, with none between */
};

static const struct cali_record *record_at(const struct reading *reading, uint32_t index)
{
    return CALI_AT(&reading->file, records, cali_record, index);
}

static void take_head(const struct reading *reading, uint32_t context, struct rank *rank)
{
    const char *const *notes = CALI_AT(&reading->file, nodes, cali_node, context)->notes.of;
    uint64_t pid = 0;
    cali_whole_number(notes[NOTE_PID], INT32_MAX, &pid);
    rank->pid = (int32_t)pid;
    rank->finished = strcmp(notes[NOTE_FINISHED], "yes") == 0;
    snprintf(rank->host, sizeof rank->host, "%.*s", HOST_SIZE - 1,
             notes[NOTE_HOST] ? notes[NOTE_HOST] : "");
    snprintf(rank->executable, sizeof rank->executable, "%.*s", EXECUTABLE_SIZE - 1,
             notes[NOTE_EXECUTABLE] ? notes[NOTE_EXECUTABLE] : "");
}

static bool take_column(const struct tally *tally, uint32_t metric, struct rank *rank)
{
    const struct metric *about = &tally->reading->profile->metrics[metric];
    const long double *cells = tally_cells(tally, metric, STATISTIC_SUM);
    struct column *column = &rank->columns[metric];
    column->measured = about->ranks && (cells || !about->optional);
    if (!column->measured || !cells)
        return true;
    column->values = array_create(rank->row_count, sizeof *column->values);
    for (uint32_t row = 0; column->values && row < rank->row_count; row++)
        column->values[row] = whole_of(cells[row + 1]);
    return column->values;
}

static enum status take_rows(const struct tally *tally, struct rank *rank)
{
    uint32_t metric_count = tally->reading->profile->metric_count;
    if (reading_spend(tally->reading, metric_count, tally->line))
        return STATUS_BAD_DATA;
    rank->rows = array_create(tally->nodes->len - 1, sizeof *rank->rows);
    rank->columns = array_create(metric_count, sizeof *rank->columns);
    if (!rank->rows || !rank->columns)
        return status_no_memory();
    rank->row_count = tally->nodes->len - 1;
    rank->column_count = metric_count;
    for (uint32_t row = 0; row < rank->row_count; row++)
        rank->rows[row].node = tally_node(tally, row + 1);
    for (uint32_t metric = 0; metric < metric_count; metric++)
        if (!take_column(tally, metric, rank))
            return status_no_memory();
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        const long double *cell = tally_cells(tally, FIRST_TOTAL + total, STATISTIC_SUM);
        rank->totals[total] = cell ? whole_of(*cell) : 0;
    }
    /* A rank with no MPI call may come before the first that has one. */
    if (!tally_cells(tally, FIRST_TOTAL + TOTAL_MPI, STATISTIC_SUM))
        rank->totals[TOTAL_USEFUL] = rank->totals[TOTAL_RUN];
    return STATUS_OK;
}

static enum status take_rank(struct tally *tally, const uint32_t *records, uint32_t count,
                             struct rank *rank)
{
    const struct reading *reading = tally->reading;
    *rank = (struct rank){.id = MAX(record_at(reading, records[count - 1])->rank, 0),
                          .finished = true,
                          .has_rows = true};
    for (uint32_t i = 0; i < count; i++)
        if (record_at(reading, records[i])->context != NONE)
            take_head(reading, record_at(reading, records[i])->context, rank);
    enum status status = tally_records(tally, records, count);
    if (!status && !reading->is_own)
        status = tally_derive(tally);
    return status ? status : take_rows(tally, rank);
}

static bool join_rank(struct profile *profile, uint32_t metric, const struct rank *rank,
                      uint32_t place, struct coverage *coverage, GArray *touched)
{
    for (uint32_t row = 0; rank->columns[metric].values && row < rank->row_count; row++) {
        uint32_t node = rank->rows[row].node;
        uint64_t value = rank_value(rank, metric, row);
        if (!value)
            continue;
        if (!coverage[node].count)
            g_array_append_val(touched, node);
        struct spread spread = spread_join(profile_spread(profile, metric, node),
                                           coverage[node].count++, spread_of(value, rank->id), 1);
        coverage[node].leading += coverage[node].leading == place;
        if (!profile_set_spread(profile, metric, node, spread))
            return false;
    }
    return true;
}

/* As rank_accumulate() does, but the zeros come last, so that the time follows the rows and not
 * ranks times nodes. `coverage` is zeroed, and is left so. */
static bool join_metric(const struct cali_import *import, uint32_t metric,
                        struct coverage *coverage)
{
    struct profile *profile = import->profile;
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const struct rank *rank = import->ranks; rank < import->ranks + profile->rank_count;
         rank++) {
        if (!rank->columns[metric].measured)
            continue;
        if (!join_rank(profile, metric, rank, ids->len, coverage, touched))
            return false;
        g_array_append_val(ids, rank->id);
    }
    profile->metrics[metric].ranks = ids->len;
    profile->metrics[metric].first_rank = ids->len ? g_array_index(ids, int32_t, 0) : 0;
    for (unsigned i = 0; i < touched->len; i++) {
        uint32_t node = g_array_index(touched, uint32_t, i);
        struct coverage seen = coverage[node];
        coverage[node] = (struct coverage){0};
        if (seen.count < ids->len &&
            !profile_set_spread(profile, metric, node,
                                spread_join(profile_spread(profile, metric, node), seen.count,
                                            spread_of(0, g_array_index(ids, int32_t, seen.leading)),
                                            ids->len - seen.count)))
            return false;
    }
    return true;
}

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */
static enum status join_ranks(struct cali_import *import)
{
    struct profile *profile = import->profile;
    profile->finished_count = 0;
    profile->first_rank = import->ranks[0].id;
    for (uint32_t i = 0; i < profile->rank_count; i++) {
        const struct rank *rank = &import->ranks[i];
        profile->finished_count += rank->finished;
        for (enum total total = 0; total < TOTAL_COUNT; total++)
            profile->totals[total] =
                spread_join(profile->totals[total], i, spread_of(rank->totals[total], rank->id), 1);
        for (uint32_t row = 0; row < rank->row_count; row++)
            profile->nodes[rank->rows[row].node].ranks_present++;
    }
    g_autofree struct coverage *coverage = g_new0(struct coverage, profile->node_count);
    for (uint32_t metric = 0; metric < profile->metric_count; metric++)
        if (!join_metric(import, metric, coverage))
            return status_no_memory();
    return STATUS_OK;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static int by_rank(const void *left, const void *right, void *reading)
{
    return COMPARE(record_at(reading, *(const uint32_t *)left)->rank,
                   record_at(reading, *(const uint32_t *)right)->rank);
}

static enum status size_job(const struct reading *reading, const struct cali_record *last)
{
    struct profile *profile = reading->profile;
    uint32_t stated = reading->stated_size, end = stated ? stated : CALI_MOST_RANKS;
    if (last->rank >= (int32_t)end)
        return cali_refuse(&reading->file, last->line, "mpi.rank is %d, but the job has %s%u ranks",
                           last->rank, stated ? "" : "at most ", end);
    profile->job_size = reading->has_ranks && stated ? stated : (uint32_t)MAX(last->rank, 0) + 1;
    if (reading->has_ranks || stated <= 1)
        return STATUS_OK;
    return profile_warn(profile,
                        "the job had %u ranks, but the file does not say whose values it has. They "
                        "may be one rank's or a sum, and are shown as one rank",
                        stated);
}

/* Where each rank's records start, and where the last ends. Caliper names no rank before MPI_Init,
 * which is no riddle in the file of one rank. */
static GArray *find_starts(const struct reading *reading, const GArray *order)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    int32_t latest = -1;
    for (uint32_t i = 0; i < order->len; i++) {
        int32_t rank = record_at(reading, g_array_index(order, uint32_t, i))->rank;
        if (rank != latest)
            g_array_append_val(starts, i);
        latest = rank;
    }
    if (starts->len <= 1)
        g_array_index(g_array_set_size(starts, 1), uint32_t, 0) = 0;
    return g_array_append_val(starts, order->len);
}

static enum status add_ranks(struct tally *tally, GArray *order)
{
    struct reading *reading = tally->reading;
    struct cali_import *import = reading->import;
    g_array_sort_with_data(order, by_rank, reading);
    const uint32_t *records = &g_array_index(order, uint32_t, 0);
    g_autoptr(GArray) starts = find_starts(reading, order);
    const uint32_t *start = &g_array_index(starts, uint32_t, 0);
    reading->profile->rank_count = starts->len - 1;
    import->ranks = g_new0(struct rank, starts->len - 1);
    enum status status = size_job(reading, record_at(reading, records[order->len - 1]));
    if (!status && start[0])
        status =
            profile_warn(reading->profile, "records that name no rank were left out: %u", start[0]);
    for (uint32_t i = 0; !status && i + 1 < starts->len; i++)
        status = take_rank(tally, records + start[i], start[i + 1] - start[i], &import->ranks[i]);
    return status ? status : join_ranks(import);
}

enum status cali_add_values(struct reading *reading)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < reading->file.records->len; i++)
        g_array_append_val(order, i);
    struct tally tally;
    tally_open(&tally, reading);
    enum status status = reading->is_reduced
                             ? tally_records(&tally, &g_array_index(order, uint32_t, 0), order->len)
                             : add_ranks(&tally, order);
    if (!status && reading->is_reduced)
        status = cali_add_statistics(&tally);
    tally_close(&tally);
    return status;
}
