/* Histories on one axis of time, for the text view and the page. Bins differ in length and from
 * rank to rank, so each is spread evenly over the columns that it covers. */
#pragma once

#include "io/profile_file.h"
#include "io/text/units.h"

enum gauge_id {
    GAUGE_USEFUL,
    GAUGE_MPI,
    GAUGE_CALLS,
    GAUGE_SENT,
    GAUGE_RECEIVED,
    GAUGE_RESIDENT,
    GAUGE_WRITTEN,
    GAUGE_READ,
    GAUGE_PROCESS_WRITTEN,
    GAUGE_PROCESS_READ,
    GAUGE_CORE_WAIT,
    GAUGE_ANONYMOUS,
    GAUGE_COUNT,
};

/* What can be shown of a bin. A time becomes a share of the time, and any other sum a rate per
 * second. */
struct gauge {
    const char *name, *title, *heading;
    enum unit unit;
    int order;     /* for table_add_optional_column() */
    bool is_level; /* it is shown as it is */
};

extern const struct gauge gauges[GAUGE_COUNT];

/* As the bin has it, which may be NOT_MEASURED. */
uint64_t gauge_amount(enum gauge_id gauge, const struct bin *bin);

/* "35.0%", "1.20 MiB/s", "48.0 MiB"; "-" for NaN. */
struct figure gauge_figure(enum gauge_id gauge, double value);

/* Over the ranks that have a value there. */
struct grid_cell {
    double sum, most;
    int32_t most_rank;
    uint32_t ranks;
};

/* NaN if there is none. */
double grid_mean(const struct grid_cell *cell);

struct history_grid {
    uint32_t rows, ranks_per_row, columns;
    double column_time;
    uint32_t ranks_with_history;
    struct grid_cell *cells; /* of the rows, and then of all ranks; freed with g_free() */
};

/* Reads every rank. Its memory does not grow with them. */
enum status history_grid_read(struct history_grid *grid, struct profile_file *file,
                              uint32_t most_rows, uint32_t columns);

/* The row after the last stands for all ranks. */
static inline struct grid_cell *grid_cell(const struct history_grid *grid, enum gauge_id gauge,
                                          uint32_t row, uint32_t column)
{
    return &grid->cells[((size_t)row * GAUGE_COUNT + gauge) * grid->columns + column];
}

/* The largest value of a gauge anywhere; NaN if it has none. */
double grid_most(const struct history_grid *grid, enum gauge_id gauge);

/* Ends the sentence "This job has no history: ", for a job or a rank that has none. */
const char *history_why_absent(const struct profile *profile);
