#include "tools/viewer/views/history_grid.h"

#include "io/gaps.h"
#include "io/rank_walk.h"

#include <glib.h>
#include <math.h>

const struct gauge gauges[GAUGE_COUNT] = {
    [GAUGE_USEFUL] = {"useful_time", "Time outside MPI", "Useful", UNIT_NANOSECONDS, .order = 1},
    [GAUGE_MPI] = {"mpi_time", "Time in MPI", "In MPI", UNIT_NANOSECONDS, .order = 1},
    [GAUGE_CALLS] = {"calls", "MPI calls", "Calls", UNIT_COUNT, .order = 1},
    [GAUGE_SENT] = {"bytes_sent", "Bytes sent", "Sent", UNIT_BYTES, .order = 4},
    [GAUGE_RECEIVED] = {"bytes_received", "Bytes received", "Received", UNIT_BYTES, .order = 6},
    [GAUGE_RESIDENT] = {"resident", "Resident memory", "Memory", UNIT_BYTES, .order = 2,
                        .is_level = true},
    [GAUGE_WRITTEN] = {"bytes_written", "Written through MPI-IO", "MPI-IO out", UNIT_BYTES,
                       .order = 5},
    [GAUGE_READ] = {"bytes_read", "Read through MPI-IO", "MPI-IO in", UNIT_BYTES, .order = 5},
    [GAUGE_PROCESS_WRITTEN] = {"process_written", "Written by the process", "Written", UNIT_BYTES,
                               .order = 3},
    [GAUGE_PROCESS_READ] = {"process_read", "Read by the process", "Read", UNIT_BYTES, .order = 4},
    [GAUGE_CORE_WAIT] = {"core_wait_time", "Time without a core", "Core wait", UNIT_NANOSECONDS,
                         .order = 3},
    [GAUGE_ANONYMOUS] = {"anonymous", "Anonymous memory", "Anonymous", UNIT_BYTES, .order = 7,
                         .is_level = true},
};

uint64_t gauge_amount(enum gauge_id gauge, const struct bin *bin)
{
    const uint64_t amounts[GAUGE_COUNT] = {
        [GAUGE_USEFUL] = bin_work(bin),
        [GAUGE_MPI] = bin->mpi_time,
        [GAUGE_CALLS] = bin->calls,
        [GAUGE_SENT] = bin->bytes_sent,
        [GAUGE_RECEIVED] = bin->bytes_received,
        [GAUGE_RESIDENT] = bin->resident,
        [GAUGE_ANONYMOUS] = bin->anonymous,
        [GAUGE_WRITTEN] = bin->bytes_written,
        [GAUGE_READ] = bin->bytes_read,
        [GAUGE_PROCESS_WRITTEN] = bin->process_written,
        [GAUGE_PROCESS_READ] = bin->process_read,
        [GAUGE_CORE_WAIT] = bin->core_wait,
    };
    return amounts[gauge];
}

struct figure gauge_figure(enum gauge_id gauge, double value)
{
    if (isnan(value) || gauges[gauge].is_level)
        return units_bytes(value);
    if (gauges[gauge].unit == UNIT_NANOSECONDS)
        return units_percent(value, 1);
    return gauges[gauge].unit == UNIT_BYTES ? units_rate(value, 1e9) : units_per_second(value, 1e9);
}

/* One rank's part of a column, for one gauge. */
struct portion {
    double amount, time;
};

static void add_overlap(struct portion portions[GAUGE_COUNT], const struct bin *bin, double time)
{
    double share = time / (double)bin->duration;
    for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        struct portion *portion = &portions[gauge];
        uint64_t amount = gauge_amount(gauge, bin);
        if (amount == NOT_MEASURED)
            continue;
        portion->time += time;
        portion->amount = gauges[gauge].is_level ? MAX(portion->amount, (double)amount)
                                                 : portion->amount + share * (double)amount;
    }
}

static void add_value(struct grid_cell *cell, double value, int32_t rank)
{
    if (!cell->ranks++ || value > cell->most) {
        cell->most = value;
        cell->most_rank = rank;
    }
    cell->sum += value;
}

static void add_portions(const struct history_grid *grid, uint32_t column, int32_t rank,
                         const struct portion portions[GAUGE_COUNT])
{
    for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        double value = portions[gauge].amount, time = portions[gauge].time;
        if (time < 1)
            continue;
        if (!gauges[gauge].is_level)
            value /= gauges[gauge].unit == UNIT_NANOSECONDS ? time : time / 1e9;
        add_value(grid_cell(grid, gauge, (uint32_t)rank / grid->ranks_per_row, column), value,
                  rank);
        add_value(grid_cell(grid, gauge, grid->rows, column), value, rank);
    }
}

static void add_rank(const struct history_grid *grid, const struct rank *rank)
{
    uint32_t next = 0;
    for (uint32_t column = 0; column < grid->columns && next < rank->bin_count; column++) {
        struct portion portions[GAUGE_COUNT] = {0};
        double from = column * grid->column_time, to = from + grid->column_time;
        for (; next < rank->bin_count; next++) {
            const struct bin *bin = &rank->bins[next];
            double start = (double)bin->start, end = start + (double)bin->duration;
            if (MIN(end, to) > MAX(start, from))
                add_overlap(portions, bin, MIN(end, to) - MAX(start, from));
            if (end > to)
                break;
        }
        add_portions(grid, column, rank->id, portions);
    }
}

enum status history_grid_read(struct history_grid *grid, struct profile_file *file,
                              uint32_t most_rows, uint32_t columns)
{
    const struct profile *profile = profile_file_profile(file);
    uint32_t ranks = MAX(profile->job_size, 1), ranks_per_row = (ranks - 1) / most_rows + 1;
    *grid = (struct history_grid){.rows = (ranks - 1) / ranks_per_row + 1,
                                  .ranks_per_row = ranks_per_row,
                                  .columns = columns,
                                  .column_time = (double)profile->totals[TOTAL_RUN].max / columns};
    grid->cells = g_new0(struct grid_cell, (size_t)(grid->rows + 1) * GAUGE_COUNT * columns);
    struct rank_walk walk = rank_walk_all(file, RANK_BINS);
    while (rank_walk_next(&walk)) {
        grid->ranks_with_history += walk.rank.bin_count > 0;
        add_rank(grid, &walk.rank);
    }
    return rank_walk_end(&walk);
}

double grid_mean(const struct grid_cell *cell)
{
    return cell->ranks ? cell->sum / cell->ranks : NAN;
}

double grid_most(const struct history_grid *grid, enum gauge_id gauge)
{
    double most = NAN;
    for (uint32_t column = 0; column < grid->columns; column++) {
        const struct grid_cell *cell = grid_cell(grid, gauge, grid->rows, column);
        most = cell->ranks ? fmax(most, cell->most) : most;
    }
    return most;
}

const char *history_why_absent(const struct profile *profile)
{
    if (profile_is_imported(profile))
        return "a .cali file holds none";
    if (!profile_find_fact(profile, FACT_SETTING, "waits"))
        return "it ran under a release of pmpiprof that kept none";
    return profile_has_setting(profile, "waits", "off") ? "the setting waits was off"
                                                        : "it left no data of a run with MPI";
}
