#include "io/hdf5/layout.h"

#include <glib.h>
#include <string.h>

static const char count[] = "count", nanoseconds[] = "nanoseconds", bytes[] = "bytes";

const struct field job_attributes[] = {
    {"complete", FIELD_FLAG, offsetof(struct job_record, complete), .unit = NULL},
    {"job_size", FIELD_UINT32, offsetof(struct job_record, job_size), .unit = NULL},
    {"rank_count", FIELD_UINT32, offsetof(struct job_record, rank_count), .unit = NULL},
    {"finished_count", FIELD_UINT32, offsetof(struct job_record, finished_count), .unit = NULL},
    {"first_rank", FIELD_INT32, offsetof(struct job_record, first_rank), .unit = NULL},
    {"host_count", FIELD_UINT32, offsetof(struct job_record, host_count), .unit = NULL},
    {0},
};

static const struct field node_fields[] = {
    {"parent", FIELD_INDEX, offsetof(struct node_record, node.parent), .unit = NULL},
    {"kind", FIELD_TEXT, offsetof(struct node_record, kind), .unit = NULL},
    {"in_tree", FIELD_FLAG, offsetof(struct node_record, in_tree), .unit = NULL},
    {"name", FIELD_TEXT, offsetof(struct node_record, node.name), .unit = NULL},
    {"site", FIELD_INDEX, offsetof(struct node_record, node.site), .unit = NULL},
    {"number", FIELD_UINT64, offsetof(struct node_record, node.number), .unit = NULL},
    {"ranks_present", FIELD_UINT32, offsetof(struct node_record, node.ranks_present), .unit = NULL},
    {"classes", FIELD_TEXT, offsetof(struct node_record, classes), .added = true},
    {0},
};
const struct table node_table = {"nodes", sizeof(struct node_record), node_fields};

static const struct field visit_fields[] = {
    {"count", FIELD_UINT64, offsetof(struct statistics_record, count), .unit = count},
    {"sum", FIELD_UINT64, offsetof(struct statistics_record, sum), .unit = nanoseconds},
    {"sum_high", FIELD_UINT64, offsetof(struct statistics_record, sum_high), .unit = NULL},
    {"min", FIELD_UINT64, offsetof(struct statistics_record, min), .unit = nanoseconds},
    {"max", FIELD_UINT64, offsetof(struct statistics_record, max), .unit = nanoseconds},
    {"mean", FIELD_REAL, offsetof(struct statistics_record, mean), .unit = nanoseconds},
    {"stddev", FIELD_REAL, offsetof(struct statistics_record, stddev), .unit = nanoseconds},
    {0},
};
const struct table visit_table = {"nodes/visit", sizeof(struct statistics_record), visit_fields};

static const struct field spread_fields[] = {
    {"sum", FIELD_UINT64, offsetof(struct statistics_record, sum), .unit = inherited_unit},
    {"sum_high", FIELD_UINT64, offsetof(struct statistics_record, sum_high), .unit = NULL},
    {"min", FIELD_UINT64, offsetof(struct statistics_record, min), .unit = inherited_unit},
    {"max", FIELD_UINT64, offsetof(struct statistics_record, max), .unit = inherited_unit},
    {"mean", FIELD_REAL, offsetof(struct statistics_record, mean), .unit = inherited_unit},
    {"stddev", FIELD_REAL, offsetof(struct statistics_record, stddev), .unit = inherited_unit},
    {"min_rank", FIELD_INT32, offsetof(struct statistics_record, min_rank), .unit = NULL},
    {"max_rank", FIELD_INT32, offsetof(struct statistics_record, max_rank), .unit = NULL},
    {0},
};
const struct table spread_table = {NULL, sizeof(struct statistics_record), spread_fields};

static const struct field size_fields[] = {
    {"node", FIELD_INDEX, offsetof(struct size_record, node), .unit = NULL},
    {"size_class", FIELD_UINT32, offsetof(struct size_record, size_class), .unit = NULL},
    {"count", FIELD_UINT64, offsetof(struct size_record, count), .unit = count},
    {0},
};
const struct table size_table = {"message_sizes", sizeof(struct size_record), size_fields};

static const struct field site_fields[] = {
    {"module", FIELD_INDEX, offsetof(struct site, module), .unit = NULL},
    {"offset", FIELD_UINT64, offsetof(struct site, offset), .unit = NULL},
    {"caller", FIELD_INDEX, offsetof(struct site, caller), .unit = NULL},
    {"function", FIELD_TEXT, offsetof(struct site, function), .unit = NULL},
    {"file", FIELD_TEXT, offsetof(struct site, file), .unit = NULL},
    {"line", FIELD_UINT32, offsetof(struct site, line), .unit = NULL},
    {0},
};
const struct table site_table = {"sites", sizeof(struct site), site_fields};

static const struct field module_fields[] = {
    {"path", FIELD_TEXT, offsetof(struct module, path), .unit = NULL},
    {"build_id", FIELD_TEXT, offsetof(struct module, build_id), .unit = NULL},
    {0},
};
const struct table module_table = {"modules", sizeof(struct module), module_fields};

static const struct field metric_fields[] = {
    {"name", FIELD_TEXT, offsetof(struct metric_record, metric.name), .unit = NULL},
    {"key", FIELD_TEXT, offsetof(struct metric_record, key), .unit = NULL},
    {"unit", FIELD_TEXT, offsetof(struct metric_record, unit), .unit = NULL},
    {"optional", FIELD_FLAG, offsetof(struct metric_record, metric.optional), .unit = NULL},
    {"rank_count", FIELD_UINT32, offsetof(struct metric_record, metric.ranks), .unit = NULL},
    {"first_rank", FIELD_INT32, offsetof(struct metric_record, metric.first_rank), .unit = NULL},
    {"rule", FIELD_TEXT, offsetof(struct metric_record, rule), .added = true},
    {"role", FIELD_TEXT, offsetof(struct metric_record, role), .added = true},
    {0},
};
const struct table metric_table = {"metrics", sizeof(struct metric_record), metric_fields};

static const struct field total_fields[] = {
    {"name", FIELD_TEXT, offsetof(struct total_record, name), .unit = NULL},
    {"unit", FIELD_TEXT, offsetof(struct total_record, unit), .unit = NULL},
    {0},
};
const struct table total_table = {"totals", sizeof(struct total_record), total_fields};

static const struct field fact_fields[] = {
    {"scope", FIELD_TEXT, offsetof(struct fact_record, scope), .unit = NULL},
    {"key", FIELD_TEXT, offsetof(struct fact_record, key), .unit = NULL},
    {"type", FIELD_TEXT, offsetof(struct fact_record, type), .unit = NULL},
    {"text", FIELD_TEXT, offsetof(struct fact_record, text), .unit = NULL},
    {"integer", FIELD_INT64, offsetof(struct fact_record, integer), .unit = NULL},
    {"unsigned", FIELD_UINT64, offsetof(struct fact_record, natural), .unit = NULL},
    {"real", FIELD_REAL, offsetof(struct fact_record, real), .unit = NULL},
    {"rank", FIELD_INT32, offsetof(struct fact_record, rank), .unit = NULL},
    {0},
};
const struct table fact_table = {"metadata", sizeof(struct fact_record), fact_fields};

static const struct field warning_fields[] = {
    {"text", FIELD_TEXT, offsetof(struct warning, text), .unit = NULL},
    {"rank_count", FIELD_UINT32, offsetof(struct warning, rank_count), .unit = NULL},
    {0},
};
const struct table warning_table = {"warnings", sizeof(struct warning), warning_fields};

static const struct field warning_rank_fields[] = {
    {"warning", FIELD_INDEX, offsetof(struct warning_rank_record, warning), .unit = NULL},
    {"rank", FIELD_INT32, offsetof(struct warning_rank_record, rank), .unit = NULL},
    {0},
};
const struct table warning_rank_table = {"warning_ranks", sizeof(struct warning_rank_record),
                                         warning_rank_fields};

static const struct field rank_fields[] = {
    {"id", FIELD_INT32, offsetof(struct rank_record, id), .unit = NULL},
    {"pid", FIELD_INT32, offsetof(struct rank_record, pid), .unit = NULL},
    {"host", FIELD_TEXT, offsetof(struct rank_record, host), .unit = NULL},
    {"finished", FIELD_FLAG, offsetof(struct rank_record, finished), .unit = NULL},
    {"has_rows", FIELD_FLAG, offsetof(struct rank_record, has_rows), .unit = NULL},
    {"first_row", FIELD_UINT64, offsetof(struct rank_record, spans[PART_ROWS].first), .unit = NULL},
    {"row_count", FIELD_UINT32, offsetof(struct rank_record, spans[PART_ROWS].count), .unit = NULL},
    {"first_message", FIELD_UINT64, offsetof(struct rank_record, spans[PART_MESSAGES].first),
     .unit = NULL},
    {"message_count", FIELD_UINT32, offsetof(struct rank_record, spans[PART_MESSAGES].count),
     .unit = NULL},
    {"first_position", FIELD_UINT64, offsetof(struct rank_record, spans[PART_POSITIONS].first),
     .unit = NULL},
    {"position_count", FIELD_UINT32, offsetof(struct rank_record, spans[PART_POSITIONS].count),
     .unit = NULL},
    {0},
};
const struct table rank_table = {"ranks", sizeof(struct rank_record), rank_fields};

static const struct field row_fields[] = {
    {"node", FIELD_INDEX, offsetof(struct row, node), .unit = NULL},
    {"visit_min", FIELD_UINT64, offsetof(struct row, visit_min), .unit = nanoseconds},
    {"visit_max", FIELD_UINT64, offsetof(struct row, visit_max), .unit = nanoseconds},
    {"visit_stddev", FIELD_UINT64, offsetof(struct row, visit_deviation), .unit = nanoseconds},
    {0},
};

static const struct field message_fields[] = {
    {"to", FIELD_INT32, offsetof(struct message, to), .unit = NULL},
    {"count", FIELD_UINT64, offsetof(struct message, count), .unit = count},
    {"bytes", FIELD_UINT64, offsetof(struct message, bytes), .unit = bytes},
    {0},
};

static const struct field position_fields[] = {
    {"thread", FIELD_UINT32, offsetof(struct position, thread), .unit = NULL},
    {"node", FIELD_INDEX, offsetof(struct position, node), .unit = NULL},
    {"in_call", FIELD_FLAG, offsetof(struct position, in_call), .unit = NULL},
    {"peer", FIELD_INT32, offsetof(struct position, peer), .unit = NULL},
    {"tag", FIELD_INT32, offsetof(struct position, tag), .unit = NULL},
    {"elapsed", FIELD_UINT64, offsetof(struct position, nanoseconds), .unit = nanoseconds},
    {0},
};

const struct table part_tables[PART_COUNT] = {
    [PART_ROWS] = {"rows", sizeof(struct row), row_fields},
    [PART_MESSAGES] = {"messages", sizeof(struct message), message_fields},
    [PART_POSITIONS] = {"positions", sizeof(struct position), position_fields},
};

const char *const part_owners[PART_COUNT] = {
    [PART_ROWS] = "rank", [PART_MESSAGES] = "from", [PART_POSITIONS] = "rank"};

const char *const unit_words[] = {
    [UNIT_COUNT] = count, [UNIT_NANOSECONDS] = nanoseconds, [UNIT_BYTES] = bytes, NULL};
const char *const rule_words[] = {[RULE_OWN] = "own",
                                  [RULE_WITH_CHILDREN] = "with_children",
                                  [RULE_WITH_DESCENDANTS] = "with_descendants",
                                  [RULE_PEAK] = "peak",
                                  NULL};
const char *const fact_scope_words[] = {
    [FACT_RUN] = "run", [FACT_SETTING] = "setting", [FACT_PROGRAM] = "program", NULL};
const char *const fact_type_words[] = {[FACT_TEXT] = "text",
                                       [FACT_INTEGER] = "integer",
                                       [FACT_UNSIGNED] = "unsigned",
                                       [FACT_REAL] = "real",
                                       NULL};

uint32_t word_number(const char *const *words, const char *word)
{
    for (uint32_t i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return NONE;
}

const char *words_of_classes(unsigned classes)
{
    if (!classes)
        return "";
    g_autoptr(GString) words = g_string_new(NULL);
    for (unsigned bit = 0; call_class_words[bit]; bit++)
        if (classes & 1U << bit)
            g_string_append_printf(words, "%s%s", words->len ? " " : "", call_class_words[bit]);
    return g_intern_string(words->str);
}

unsigned classes_of_words(const char *words)
{
    if (!*words)
        return 0;
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    unsigned classes = 0;
    for (unsigned bit = 0; call_class_words[bit]; bit++)
        classes |= (unsigned)g_strv_contains((const char *const *)list, call_class_words[bit])
                   << bit;
    return classes;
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
