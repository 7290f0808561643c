/* Fills the rank's columns for the metrics beyond the built-in ones. */
#include "core/read/reading.h"

#include <stdlib.h>
#include <string.h>

static int compare_metrics(const void *left, const void *right)
{
    live_ref a = ((const struct branch_value *)left)->metric;
    live_ref b = ((const struct branch_value *)right)->metric;
    return (a > b) - (a < b);
}

/* Children come after their parents. Above an anchor is another thread. */
static void fill_column(const struct reading *reading, enum metric_rule rule, uint64_t *by_branch,
                        uint64_t *by_node)
{
    for (uint32_t i = reading->branch_count; i-- > 0;) {
        const struct branch *branch = reading_branch(reading, i);
        bool is_anchor = branch->record->type != LIVE_NODE;
        if (branch->node == NONE || (is_anchor && rule != RULE_WITH_DESCENDANTS))
            continue;
        if (!is_anchor)
            live_combine(&by_node[branch->node], by_branch[i], rule);
        if (rule != RULE_OWN && branch->parent != NONE)
            live_combine(&by_branch[branch->parent], by_branch[i], rule);
    }
}

static uint64_t *open_column(struct reading *reading, uint32_t metric)
{
    struct column *column = &reading->rank->columns[metric];
    if (!column->values)
        column->values = calloc(reading->rank->row_count + 1, sizeof *column->values);
    return column->values;
}

/* Reads the values of one metric, from `*next` on. */
static bool read_metric(struct reading *reading, uint32_t *next, uint64_t *by_branch)
{
    live_ref ref = reading->values[*next].metric;
    const struct live_metric *metric = reading_record(reading, ref, LIVE_METRIC);
    memset(by_branch, 0, reading->branch_count * sizeof *by_branch);
    for (; *next < reading->value_count && reading->values[*next].metric == ref; ++*next)
        by_branch[reading->values[*next].branch] = reading->values[*next].value;
    uint64_t *by_node = open_column(reading, reading_index(reading, ref, LIVE_METRIC));
    if (by_node)
        fill_column(reading, metric->rule, by_branch, by_node);
    return by_node != NULL;
}

static uint64_t samples_of(const void *record)
{
    return ((const struct live_frame *)record)->samples;
}

static uint64_t sample_time_of(const void *record)
{
    return ((const struct live_frame *)record)->nanoseconds;
}

static uint64_t untimed_calls_of(const void *record)
{
    return ((const struct live_node *)record)->untimed_calls;
}

/* For a metric that records of one type keep in themselves. */
static bool read_field(struct reading *reading, enum metric_role role, enum live_type type,
                       uint64_t (*value_of)(const void *record))
{
    uint32_t metric = profile_find_role(reading->profile, role);
    if (metric == NONE)
        return true;
    uint64_t *values = open_column(reading, metric);
    for (uint32_t i = 0; values && i < reading->branch_count; i++) {
        const struct branch *branch = reading_branch(reading, i);
        if (branch->record->type == type && branch->node != NONE)
            values[branch->node] += value_of(branch->record);
    }
    return values != NULL;
}

enum status read_values(struct reading *reading)
{
    if (!read_field(reading, ROLE_SAMPLES, LIVE_FRAME, samples_of) ||
        !read_field(reading, ROLE_SAMPLE_TIME, LIVE_FRAME, sample_time_of) ||
        !read_field(reading, ROLE_UNTIMED_CALLS, LIVE_NODE, untimed_calls_of))
        return status_no_memory();
    if (reading->value_count == 0)
        return STATUS_OK;
    qsort(reading->values, reading->value_count, sizeof *reading->values, compare_metrics);
    uint64_t *by_branch = malloc(reading->branch_count * sizeof *by_branch);
    bool read = by_branch != NULL;
    for (uint32_t next = 0; read && next < reading->value_count;)
        read = read_metric(reading, &next, by_branch);
    free(by_branch);
    return read ? STATUS_OK : status_no_memory();
}
