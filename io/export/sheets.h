/* A profile as flat tables, for CSV and SQL. docs/query.md has their columns. */
#pragma once

#include "io/export/cell.h"
#include "io/export/source.h"

struct sheet_filling;

struct sheet {
    const char *name;
    const char *help;
    const char *columns; /* the first ones, with spaces between */
    enum { THEN_NOTHING, THEN_TOTALS, THEN_METRICS, THEN_METRIC_SPREADS } then;
    enum status (*fill)(struct sheet_filling *filling);
};

/* Up to one with no name. The first is that of the nodes. */
extern const struct sheet sheets[];

/* The names of the sources' metrics, each once. The array borrows them. */
GPtrArray *sheet_metrics(const struct source *sources, size_t count);

/* The names of all columns: safe text, and distinct in any letter case from each other and from
 * "run". The array owns them. */
GPtrArray *sheet_headings(const struct sheet *sheet, const GPtrArray *metrics);

/* Takes one row. The cells' text lasts until it returns. */
struct sheet_sink {
    enum status (*row)(const struct cell *cells, size_t count, void *context);
    void *context;
};

/* Gives the rows one at a time. A metric that this source lacks is null. */
enum status sheet_fill(const struct sheet *sheet, const struct source *source,
                       const GPtrArray *metrics, struct sheet_sink sink);
