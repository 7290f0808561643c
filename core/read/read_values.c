/* Fills the rank's columns for the metrics beyond the built-in ones. */
#include "core/read/reading.h"

#include <stdlib.h>
#include <string.h>

static int compare_metrics(const void *left, const void *right)
{
    const struct branch_value *a = left, *b = right;
    return COMPARE(a->metric, b->metric);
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
        if (branch->path != NONE)
            live_combine(&by_node[branch->path], by_branch[i], rule);
        if (rule != RULE_OWN && branch->parent != NONE)
            live_combine(&by_branch[branch->parent], by_branch[i], rule);
    }
}

/* Reads the values of one metric, from `*next` on. */
static bool read_metric(struct reading *reading, uint32_t *next, uint64_t *by_branch)
{
    live_ref ref = reading->values[*next].metric;
    const struct live_metric *metric = reading_record(reading, ref, LIVE_METRIC);
    memset(by_branch, 0, reading->branch_count * sizeof *by_branch);
    for (; *next < reading->value_count && reading->values[*next].metric == ref; ++*next)
        live_combine(&by_branch[reading->values[*next].branch], reading->values[*next].value,
                     metric->rule);
    uint64_t *by_node = reading_column(reading, reading_index(reading, ref, LIVE_METRIC));
    if (by_node)
        fill_column(reading, metric->rule, by_branch, by_node);
    return by_node != NULL;
}

/* The metrics that records keep in themselves, as a uint64_t at `offset`. A frame counts if it has
 * all bits of `with` in its state, and none of `without`. */
static const struct kept_field {
    enum metric_role role;
    enum live_type type;
    size_t offset;
    unsigned with, without;
} kept_fields[] = {
    {ROLE_SAMPLES, LIVE_FRAME, offsetof(struct live_frame, samples), 0, FRAME_BLOCKED},
    {ROLE_SAMPLE_TIME, LIVE_FRAME, offsetof(struct live_frame, nanoseconds), 0, FRAME_BLOCKED},
    {ROLE_BLOCKED_SAMPLES, LIVE_FRAME, offsetof(struct live_frame, samples), FRAME_BLOCKED, 0},
    {ROLE_BLOCKED_TIME, LIVE_FRAME, offsetof(struct live_frame, nanoseconds), FRAME_BLOCKED, 0},
    {ROLE_FRAME_TIME, LIVE_FRAME, offsetof(struct live_frame, nanoseconds), 0, 0},
    {ROLE_MAIN_FRAME_TIME, LIVE_FRAME, offsetof(struct live_frame, nanoseconds),
     FRAME_ON_MAIN_THREAD, 0},
    {ROLE_UNTIMED_CALLS, LIVE_NODE, offsetof(struct live_node, untimed_calls), 0, 0},
};

static bool keeps(const struct live_record *record, const struct kept_field *field)
{
    unsigned state = record->type == LIVE_FRAME ? ((const struct live_frame *)record)->state : 0;
    return record->type == field->type && (state & (field->with | field->without)) == field->with;
}

static bool read_field(struct reading *reading, const struct kept_field *field)
{
    uint32_t metric = profile_find_role(reading->profile, field->role);
    if (metric == NONE)
        return true;
    uint64_t *values = reading_column(reading, metric);
    for (uint32_t i = 0; values && i < reading->branch_count; i++) {
        const struct branch *branch = reading_branch(reading, i);
        if (keeps(branch->record, field) && branch->node != NONE)
            values[branch->node] +=
                *(const uint64_t *)((const char *)branch->record + field->offset);
    }
    return values != NULL;
}

enum status read_values(struct reading *reading)
{
    for (size_t i = 0; i < COUNT_OF(kept_fields); i++)
        if (!read_field(reading, &kept_fields[i]))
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
