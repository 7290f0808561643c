/* A profile as flat tables, for CSV and SQL. docs/query.md has their columns. */
#pragma once

#include "io/export/cell.h"
#include "io/export/source.h"

struct relation_filling;

struct relation {
    const char *name;
    const char *help;
    const char *columns; /* the first ones, with spaces between */
    enum { THEN_NOTHING, THEN_TOTALS, THEN_METRICS, THEN_METRIC_SPREADS } then;
    enum table_id table; /* of one that is a rank's table */
    enum status (*fill)(struct relation_filling *filling);
    const char *id_column; /* its text is often a whole number, which SQL should take for one */
    bool is_of_digest;     /* it needs a source's name and digest, and not its file */
};

/* Up to one with no name. The first is that of the nodes. */
const struct relation *all_relations(void);

/* The names of the sources' metrics, each once. The array borrows them. */
GPtrArray *relation_metrics(const struct source *sources, size_t count);

/* The names of all columns, which the array owns. See metric_stems() for those of the metrics. */
GPtrArray *relation_headings(const struct relation *relation, const GPtrArray *metrics);

/* Null for what the digest does not know. */
struct cell cell_of_digest(const struct digest_field *field, const void *record);

/* Takes one row. The cells' text lasts until it returns. */
struct relation_sink {
    enum status (*row)(const struct cell *cells, size_t count, void *context);
    void *context;
};

/* Gives the rows one at a time. A metric that this source lacks is null. */
enum status relation_fill(const struct relation *relation, const struct source *source,
                          const GPtrArray *metrics, struct relation_sink sink);
