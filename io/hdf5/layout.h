/* The tables of profile.h5, for both its writer and its reader. Their names and types are fixed:
 * docs/file-format.md has them, and says what may be added. */
#pragma once

#include "core/profile/rank.h"
#include "io/hdf5/table.h"

/* The attributes of the root. The first says that a file is ours. */
#define WRITER_ATTRIBUTE "pmpiprof_version"
#define VERSION_ATTRIBUTE "format_version"

struct job_record {
    uint32_t job_size, rank_count, finished_count, host_count;
    int32_t first_rank;
    bool complete;
};

struct node_record {
    struct node node;
    const char *kind, *classes;
    bool in_tree;
};

/* A struct spread or a struct visits, in the terms that a reader of the file expects. */
struct statistics_record {
    uint64_t count, sum, sum_high, min, max;
    int32_t min_rank, max_rank;
    double mean, stddev;
};

struct size_record {
    uint32_t node, size_class;
    uint64_t count;
};

struct metric_record {
    struct metric metric;
    const char *key, *unit, *rule, *role;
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

/* The tables in which each rank has a run of entries. */
enum part { PART_ROWS, PART_MESSAGES, PART_POSITIONS, PART_COUNT };

struct span {
    uint64_t first;
    uint32_t count;
};

struct rank_record {
    int32_t id, pid;
    const char *host;
    bool finished, has_rows;
    struct span spans[PART_COUNT];
};

extern const struct field job_attributes[];

extern const struct table node_table, size_table, metric_table, total_table, fact_table,
    warning_rank_table, rank_table;
extern const struct table visit_table, spread_table;               /* of struct statistics_record */
extern const struct table site_table, module_table, warning_table; /* of the profile's structs */
extern const struct table part_tables[PART_COUNT];                 /* of the rank's structs */

/* The column of each part that says whose entry it is. */
extern const char *const part_owners[PART_COUNT];

/* The groups with a member for each metric, named by its key, or for each total. */
#define METRIC_SPREADS_GROUP "nodes/metric"
#define METRIC_VALUES_GROUP "rows/metric"
#define METRIC_MEASURED_GROUP "ranks/measured"
#define RANK_TOTALS_GROUP "ranks/total"

/* In the rows of a rank that has no value, so that nobody takes them for zeros. */
#define NOT_MEASURED UINT64_MAX

/* The file has words where memory has numbers. Each list ends with null. */
extern const char *const unit_words[], *const rule_words[], *const fact_scope_words[],
                                                                *const fact_type_words[];

/* The position of `word`, or NONE. */
uint32_t word_number(const char *const *words, const char *word);

/* A call's classes as words with spaces between, which last, and back. An unknown word is skipped.
 */
const char *words_of_classes(unsigned classes);
unsigned classes_of_words(const char *words);

/* A name for the metric that HDF5 accepts and no other metric has. Free it with g_free(). */
char *metric_key(const char *name, uint32_t index);

struct statistics_record record_of_spread(struct spread spread, uint32_t ranks);
struct statistics_record record_of_visits(struct visits visits);
struct spread spread_of_record(const struct statistics_record *record, uint32_t ranks);
struct visits visits_of_record(const struct statistics_record *record);
