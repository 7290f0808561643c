/* Reads the statistics over ranks: of visits, of each metric and of each total. */
#include "io/hdf5/reader.h"

#include "core/profile/first_release.h"
#include "io/text/headings.h"

#include <string.h>

enum { BATCH = 256 }; /* records that stay in the cache while each column is copied to them */

static bool is_valid(const struct profile *profile, const struct statistics_record *record)
{
    return record->min <= record->max && record->stddev >= 0 &&
           record->stddev <= (double)UINT64_MAX &&
           (record->max == 0 ||
            (is_rank_of(profile, record->min_rank) && is_rank_of(profile, record->max_rank)));
}

/* `metric` is NONE for the visits. */
static void store(struct profile_file *file, uint32_t metric, uint32_t node,
                  const struct statistics_record *record)
{
    struct profile *profile = file->profile;
    if (metric == NONE)
        require_memory(file->input, profile_set_visits(profile, node, visits_of_record(record)));
    else if (record->max > 0)
        require_memory(file->input, profile_set_spread(
                                        profile, metric, node,
                                        spread_of_record(record, profile->metrics[metric].ranks)));
}

static void read_by_node(struct profile_file *file, const struct table_schema *layout,
                         const char *group, uint32_t metric)
{
    struct input *input = file->input;
    uint32_t node_count = file->profile->node_count;
    struct input_table *table = input_table_open(input, layout, group, node_count);
    struct statistics_record records[BATCH] = {0};
    for (uint32_t first = 0; first < node_count && input_ok(input); first += BATCH) {
        uint32_t count = MIN(BATCH, node_count - first);
        input_table_read(table, first, count, records);
        for (uint32_t i = 0; i < count; i++)
            if (input_require(input, is_valid(file->profile, &records[i]), group, first + i))
                store(file, metric, first + i, &records[i]);
    }
    input_table_rest(table);
}

static void read_metric(struct profile_file *file, const struct metric_record *record,
                        uint64_t entry)
{
    struct profile *profile = file->profile;
    const struct metric *stored = &record->metric;
    uint32_t index = profile_add_metric(profile, *stored);
    if (!require_memory(file->input, index != NONE))
        return;
    g_ptr_array_set_size(file->metric_keys, (int)profile->metric_count);
    struct metric *metric = &profile->metrics[index];
    bool valid = !file->metric_keys->pdata[index] && metric->unit == stored->unit &&
                 stored->ranks <= profile->rank_count &&
                 (stored->ranks == 0 || is_rank_of(profile, stored->first_rank));
    if (!input_require(file->input, valid, metric_table.name, entry))
        return;
    file->metric_keys->pdata[index] = g_strdup(record->key);
    metric->ranks = stored->ranks;
    metric->first_rank = stored->first_rank;
    g_autofree char *group = g_strconcat(METRIC_SPREADS_GROUP "/", record->key, NULL);
    if (metric->ranks > 0)
        read_by_node(file, &spread_table, group, index);
}

static void read_metrics(struct profile_file *file)
{
    g_ptr_array_set_size(file->metric_keys, (int)file->profile->metric_count);
    struct input_table *table =
        input_table_open(file->input, &metric_table, metric_table.name, ANY_LENGTH);
    struct metric_record record;
    for (uint64_t i = 0; input_table_entry(table, i, &record); i++) {
        uint32_t unit = word_number(unit_words, record.unit);
        uint32_t rule = *record.rule ? word_number(rule_words, record.rule) : RULE_OWN;
        if (unit == NONE || rule == NONE)
            continue;
        record.metric.unit = unit;
        record.metric.rule = rule;
        record.metric.role = role_named(record.role);
        read_metric(file, &record, i);
    }
    if (!input_has(file->input, metric_table.name, "rule"))
        profile_supply_meaning(file->profile);
}

static void read_totals(struct profile_file *file)
{
    const char *group = total_table.name;
    struct input_table *names = input_table_open(file->input, &total_table, group, ANY_LENGTH);
    struct input_table *spreads =
        input_table_open(file->input, &spread_table, group, input_table_length(names));
    struct total_record name;
    struct statistics_record record = {0};
    for (uint64_t i = 0; input_table_entry(names, i, &name); i++) {
        input_table_read(spreads, i, 1, &record);
        input_require(file->input, is_valid(file->profile, &record), group, i);
        for (enum total total = 0; total < TOTAL_COUNT; total++) {
            if (strcmp(name.name, total_name(total)) != 0)
                continue;
            file->has_total[total] = true;
            file->profile->totals[total] = spread_of_record(&record, file->profile->rank_count);
        }
    }
}

void read_statistics(struct profile_file *file)
{
    read_by_node(file, &visit_table, visit_table.name, NONE);
    read_metrics(file);
    read_totals(file);
}
