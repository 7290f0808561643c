/* The tables of profile.h5 that describe the whole job, for both its writer and its reader. Each
 * rank's are in core/profile/schema.h. docs/file-format.md says what may be added. */
#pragma once

#include "core/profile/rank.h"

/* The attributes of the root. The first says that a file is ours. */
#define WRITER_ATTRIBUTE "pmpiprof_version"
#define VERSION_ATTRIBUTE "format_version"
#define TRACED_ATTRIBUTE "traced_count"

struct job_record {
    uint32_t job_size, rank_count, finished_count, host_count;
    int32_t first_rank;
    bool complete;
};

struct node_record {
    struct node node;
    const char *kind, *classes;
    bool in_tree;
    uint32_t part_of;
};

/* A struct spread or a struct visits, in the terms that a reader of the file expects. */
struct statistics_record {
    uint64_t count, sum, sum_high, min, max;
    int32_t min_rank, max_rank;
    double mean, stddev;
};

struct module_record {
    struct module module;
    const char *kind;
};

struct site_record {
    struct site site;
    const char *label;
};

struct size_record {
    uint32_t node, size_class;
    uint64_t count;
};

struct metric_record {
    struct metric metric;
    const char *key, *unit, *rule, *role, *node_column, *rank_column;
};

struct total_record {
    const char *name, *unit;
};

struct fact_record {
    const char *scope, *key, *type, *text;
    int64_t integer;
    uint64_t natural;
    double real;
    int32_t rank;
};

struct warning_rank_record {
    uint32_t warning;
    int32_t rank;
};

extern const struct table_field job_attributes[];

extern const struct table_schema node_table, site_table, size_table, metric_table, total_table,
    fact_table, warning_rank_table;
extern const struct table_schema visit_table, spread_table; /* of struct statistics_record */
extern const struct table_schema module_table;
extern const struct table_schema warning_table; /* of the profile's struct */
extern const struct table_schema inlined_table; /* likewise, since edition 2 */

/* The group of the columns that say where each rank's entries are. */
static inline const char *span_group(const struct rank_table *table)
{
    return table->in_timeline ? timeline_table.name : head_table.name;
}

/* Their names, for g_free(). */
char *span_first_name(const struct rank_table *table);
char *span_count_name(const struct rank_table *table);

/* The groups with a member for each metric, named by its key, or for each total. */
#define METRIC_SPREADS_GROUP "nodes/metric"
#define METRIC_VALUES_GROUP "rows/metric"
#define METRIC_MEASURED_GROUP "ranks/measured"
#define RANK_TOTALS_GROUP "ranks/total"

/* A name for the metric that HDF5 accepts and no other metric has. Free it with g_free(). */
char *metric_key(const char *name, uint32_t index);

struct statistics_record record_of_spread(struct spread spread, uint32_t ranks);
struct statistics_record record_of_visits(struct visits visits);
struct spread spread_of_record(const struct statistics_record *record, uint32_t ranks);
struct visits visits_of_record(const struct statistics_record *record);
