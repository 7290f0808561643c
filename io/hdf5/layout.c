#include "io/hdf5/layout.h"

#include <glib.h>
#include <string.h>

const struct table_field job_attributes[] = {
    {"complete", MEMBER(job_record, complete), .help = "Every rank's data runs to `MPI_Finalize`."},
    {"job_size", MEMBER(job_record, job_size), .help = "Ranks in the job"},
    {"rank_count", MEMBER(job_record, rank_count), .help = "Ranks with data here"},
    {"finished_count", MEMBER(job_record, finished_count), .help = "Those of them that finished"},
    {"first_rank", MEMBER(job_record, first_rank), .help = "The lowest of them"},
    {"host_count", MEMBER(job_record, host_count), .help = "Different hosts among them"},
    {0},
};

static const struct table_field node_fields[] = {
    {"parent", INDEX(node_record, node.parent), .help = "An earlier node"},
    {"kind", MEMBER(node_record, kind), .help = "One of the [kinds](#kinds-and-classes)"},
    {"in_tree", MEMBER(node_record, in_tree),
     .help = "False for flat nodes. They repeat the tree, so leave them out of sums."},
    {"name", MEMBER(node_record, node.name), .help = "A label, or the name of a function"},
    {"site", INDEX(node_record, node.site), .help = "In `sites`"},
    {"number", MEMBER(node_record, node.number),
     .help = "Tells nodes of one name apart: a communicator's size, a range's first iteration, or "
             "a system call's cause"},
    {"ranks_present", MEMBER(node_record, node.ranks_present), .help = "Ranks that reached it"},
    {"classes", MEMBER(node_record, classes), "Those of a call, with spaces between", .since = 1},
    {"part_of", INDEX(node_record, part_of),
     "Of a call path: the MPI node that it is a share of. It has that as its `number` too, and no "
     "`parent`.",
     .since = 2},
    {0},
};
const struct table_schema node_table = {"nodes", sizeof(struct node_record), node_fields, "a node"};

static const struct table_field visit_fields[] = {
    {"count", MEMBER(statistics_record, count), "Visits", IN(COUNT)},
    {"sum", MEMBER(statistics_record, sum), "Their time, as in a spread", IN(NANOSECONDS)},
    {"sum_high", MEMBER(statistics_record, sum_high), .help = "As in a spread"},
    {"min", MEMBER(statistics_record, min), "The shortest", IN(NANOSECONDS)},
    {"max", MEMBER(statistics_record, max), "The longest", IN(NANOSECONDS)},
    {"mean", MEMBER(statistics_record, mean), "Their mean", IN(NANOSECONDS)},
    {"stddev", MEMBER(statistics_record, stddev), "Their deviation", IN(NANOSECONDS)},
    {0},
};
const struct table_schema visit_table = {"nodes/visit", sizeof(struct statistics_record),
                                         visit_fields, "the single visits to a node, on all ranks"};

static const struct table_field spread_fields[] = {
    {"sum", MEMBER(statistics_record, sum), "The sum's low 64 bits", .inherits_unit = true},
    {"sum_high", MEMBER(statistics_record, sum_high), .help = "Its high 64 bits"},
    {"min", MEMBER(statistics_record, min), "The least value of a rank", .inherits_unit = true},
    {"max", MEMBER(statistics_record, max), "The largest", .inherits_unit = true},
    {"mean", MEMBER(statistics_record, mean), "The mean", .inherits_unit = true},
    {"stddev", MEMBER(statistics_record, stddev), "That of the population", .inherits_unit = true},
    {"min_rank", MEMBER(statistics_record, min_rank), .help = "The lowest rank with `min`"},
    {"max_rank", MEMBER(statistics_record, max_rank), .help = "The lowest rank with `max`"},
    {0},
};
const struct table_schema spread_table = {"spread", sizeof(struct statistics_record), spread_fields,
                                          "one quantity over ranks"};

static const struct table_field size_fields[] = {
    {"node", INDEX(size_record, node), .help = "In `nodes`"},
    {"size_class", MEMBER(size_record, size_class),
     .help = "Class 0 is an empty message, n is 2^(n-1) to 2^n - 1 bytes, and 35 has no top."},
    {"count", MEMBER(size_record, count), "Messages, on all ranks", IN(COUNT)},
    {0},
};
const struct table_schema size_table = {"message_sizes", sizeof(struct size_record), size_fields,
                                        "a node's messages in one range of sizes"};

static const struct table_field site_fields[] = {
    {"module", INDEX(site_record, site.module), .help = "In `modules`"},
    {"offset", MEMBER(site_record, site.offset), .help = "The address in the module's ELF file"},
    {"caller", INDEX(site_record, site.caller), .help = "An earlier site: the next frame out"},
    {"function", MEMBER(site_record, site.function), .help = "Empty if unknown"},
    {"file", MEMBER(site_record, site.file), .help = "Empty if unknown"},
    {"line", MEMBER(site_record, site.line), .help = "0 if unknown"},
    {"label", MEMBER(site_record, label), "The site in one text, with its function as compiled",
     .since = 1},
    {"is_own", MEMBER(site_record, site.is_own), "It is in the user's own code.", .since = 2},
    {"start", MEMBER(site_record, site.start), "The address of its function, or 0", .since = 2},
    {"first_inlined", MEMBER(site_record, site.first_inlined), "In `inlined`", .since = 2},
    {"inlined_count", MEMBER(site_record, site.inlined_count),
     "The functions that were inlined around it, innermost first", .since = 2},
    {0},
};
const struct table_schema site_table = {"sites", sizeof(struct site_record), site_fields,
                                        "a return address"};

static const struct table_field inlined_fields[] = {
    {"function", MEMBER(inlined, function), .help = "Empty if unknown"},
    {"call_file", MEMBER(inlined, call_file), .help = "Where the next function out calls it"},
    {"call_line", MEMBER(inlined, call_line), .help = "0 if unknown"},
    {"call_is_own", MEMBER(inlined, call_is_own), .help = "That call is in the user's own code."},
    {0},
};
const struct table_schema inlined_table = {"inlined", sizeof(struct inlined), inlined_fields,
                                           "a function that was inlined around a site"};

static const struct table_field module_fields[] = {
    {"path", MEMBER(module_record, module.path), .help = "On the lowest rank that loaded it"},
    {"build_id", MEMBER(module_record, module.build_id), .help = "Hexadecimal, or empty"},
    {"kind", MEMBER(module_record, kind), "`executable`, `library` or `script`", .since = 2},
    {0},
};
const struct table_schema module_table = {"modules", sizeof(struct module_record), module_fields,
                                          "a program or a library"};

static const struct table_field metric_fields[] = {
    {"name", MEMBER(metric_record, metric.name), .help = "As reports show it"},
    {"key", MEMBER(metric_record, key), .help = "The name in the form that HDF5 paths use"},
    {"unit", MEMBER(metric_record, unit), .help = "That of its values"},
    {"optional", MEMBER(metric_record, metric.optional),
     .help = "A rank may have no value, as for a counter that failed to start."},
    {"rank_count", MEMBER(metric_record, metric.ranks), .help = "Ranks that have values"},
    {"first_rank", MEMBER(metric_record, metric.first_rank), .help = "The lowest of them"},
    {"rule", MEMBER(metric_record, rule), "What a node's value [covers](#metrics)", .since = 1},
    {"role", MEMBER(metric_record, role), "What it [is for](#metrics)", .since = 1},
    {"node_column", MEMBER(metric_record, node_column), "Its name in SQL's `nodes`", .since = 1},
    {"rank_column", MEMBER(metric_record, rank_column), "That in `rank_values`", .since = 1},
    {0},
};
const struct table_schema metric_table = {"metrics", sizeof(struct metric_record), metric_fields,
                                          "a metric"};

static const struct table_field total_fields[] = {
    {"name", MEMBER(total_record, name), .help = "One of the [totals](#metrics)"},
    {"unit", MEMBER(total_record, unit), .help = "That of its spread"},
    {0},
};
const struct table_schema total_table = {"totals", sizeof(struct total_record), total_fields,
                                         "something that each rank adds up to"};

static const struct table_field fact_fields[] = {
    {"scope", MEMBER(fact_record, scope), .help = "`run`, `setting` or `program`"},
    {"key", MEMBER(fact_record, key), .help = "Unique in its scope"},
    {"type", MEMBER(fact_record, type), .help = "Which of the next four columns has the value"},
    {"text", MEMBER(fact_record, text), .help = ""},
    {"integer", MEMBER(fact_record, integer), .help = ""},
    {"unsigned", MEMBER(fact_record, natural), .help = ""},
    {"real", MEMBER(fact_record, real), .help = ""},
    {"rank", MEMBER(fact_record, rank), .help = "The rank whose value this is"},
    {0},
};
const struct table_schema fact_table = {"metadata", sizeof(struct fact_record), fact_fields,
                                        "a fact of the run, a setting, or a key of the program"};

static const struct table_field warning_fields[] = {
    {"text", MEMBER(warning, text), .help = "Without its ranks"},
    {"rank_count", MEMBER(warning, rank_count), .help = "0 for one about the whole profile"},
    {0},
};
const struct table_schema warning_table = {"warnings", sizeof(struct warning), warning_fields,
                                           "a warning"};

static const struct table_field warning_rank_fields[] = {
    {"warning", INDEX(warning_rank_record, warning), .help = "In `warnings`"},
    {"rank", MEMBER(warning_rank_record, rank), .help = "Ascending"},
    {0},
};
const struct table_schema warning_rank_table = {"warning_ranks", sizeof(struct warning_rank_record),
                                                warning_rank_fields,
                                                "one of the lowest 8 ranks of a warning"};

char *span_first_name(const struct rank_table *table)
{
    return g_strconcat("first_", table->entry, NULL);
}

char *span_count_name(const struct rank_table *table)
{
    return g_strconcat(table->entry, "_count", NULL);
}

char *metric_key(const char *name, uint32_t index)
{
    enum { LONGEST_NAME = 255 };
    if (name[0] == 0 || strcmp(name, ".") == 0 || strlen(name) > LONGEST_NAME)
        return g_strdup_printf("#%u", index);
    return g_uri_escape_string(name, " :=,+()[]", TRUE);
}

struct statistics_record record_of_spread(struct spread spread, uint32_t ranks)
{
    return (struct statistics_record){
        .sum = (uint64_t)spread.sum,
        .sum_high = (uint64_t)(spread.sum >> 64),
        .min = spread.min,
        .max = spread.max,
        .min_rank = spread.min_rank,
        .max_rank = spread.max_rank,
        .mean = spread_mean(spread, ranks),
        .stddev = spread_deviation(spread, ranks),
    };
}

struct statistics_record record_of_visits(struct visits visits)
{
    return (struct statistics_record){
        .count = visits.count,
        .sum = (uint64_t)visits.sum,
        .sum_high = (uint64_t)(visits.sum >> 64),
        .min = visits.min,
        .max = visits.max,
        .mean = visits_mean(visits),
        .stddev = visits_deviation(visits),
    };
}

static uint128 whole_sum(const struct statistics_record *record)
{
    return (uint128)record->sum_high << 64 | record->sum;
}

struct spread spread_of_record(const struct statistics_record *record, uint32_t ranks)
{
    return (struct spread){
        .sum = whole_sum(record),
        .min = record->min,
        .max = record->max,
        .min_rank = record->min_rank,
        .max_rank = record->max_rank,
        .squares = record->stddev * record->stddev * ranks,
    };
}

struct visits visits_of_record(const struct statistics_record *record)
{
    return (struct visits){
        .sum = whole_sum(record),
        .count = record->count,
        .min = record->min,
        .max = record->max,
        .squares = record->stddev * record->stddev * (double)record->count,
    };
}
