/* The parts of h5-report history. */
#pragma once

#include "io/export/cell.h"
#include "io/text/page.h"
#include "tools/viewer/views/history_grid.h"

/* Whether the gauge has a column of its own even where it is always zero. */
static inline bool gauge_is_usual(enum gauge_id gauge)
{
    return gauge == GAUGE_MPI || gauge == GAUGE_CALLS || gauge == GAUGE_RESIDENT;
}

/* A heat map of one gauge, and a table of all. */
void history_print_job(const struct history_grid *grid, enum gauge_id gauge,
                       const struct page *page);

/* Each bin, and the slowdown if there is one. */
void history_print_rank(const struct rank *rank, const struct profile *profile,
                        const struct page *page);

/* The same tables for programs, as CSV or as JSON. */
void history_export_job(const struct history_grid *grid, bool as_json, FILE *out);
void history_export_rank(const struct rank *rank, bool as_json, FILE *out);
