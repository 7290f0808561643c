#include "core/profile/rank.h"

#include "core/array.h"

#include <stdlib.h>

void rank_drop_rows(struct rank *rank)
{
    for (uint32_t i = 0; rank->columns && i < rank->column_count; i++)
        free(rank->columns[i].values);
    free(rank->columns);
    free(rank->rows);
    rank->columns = NULL;
    rank->rows = NULL;
    rank->column_count = rank->row_count = 0;
    rank->has_rows = false;
}

void rank_drop_timeline(struct rank *rank)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (rank_tables[id].in_timeline)
            free(rank_entries(rank, &rank_tables[id]).first);
    rank->timeline = (struct timeline){0};
}

void rank_clear(struct rank *rank)
{
    rank_drop_rows(rank);
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        free(rank_entries(rank, &rank_tables[id]).first);
    *rank = (struct rank){0};
}

struct entries rank_entries(const struct rank *rank, const struct rank_table *table)
{
    struct entries entries;
    memcpy(&entries.first, (const char *)rank + table->entries, sizeof entries.first);
    memcpy(&entries.count, (const char *)rank + table->count, sizeof entries.count);
    return entries;
}

struct entries rank_open_entries(struct rank *rank, const struct rank_table *table, uint32_t count)
{
    char *first = array_create(count, table->table.record_size);
    struct entries entries = {first, first ? count : 0};
    memcpy((char *)rank + table->entries, &entries.first, sizeof entries.first);
    memcpy((char *)rank + table->count, &entries.count, sizeof entries.count);
    return entries;
}

/* The values that a field may have: from `least` up to, but not including, `end`. */
struct bounds {
    int64_t least, end;
};

static struct bounds bounds_of(const struct table_field *field, const struct rank *rank,
                               const struct profile *profile)
{
    const struct bounds by_target[] = {
        [TO_NOTHING] = {INT64_MIN, INT64_MAX},
        [TO_NODE] = {0, profile->node_count},
        [TO_NODE_OR_NONE] = {-1, profile->node_count},
        [TO_RANK] = {PEER_OUTSIDE, profile->job_size},
        [TO_PEER] = {PEER_UNKNOWN, INT64_MAX},
        [TO_EVENT] = {0, rank->timeline.event_count},
        [TO_DEVICE] = {0, rank->device_count},
    };
    return by_target[field->target];
}

/* `seen` has a zeroed bit for each value, if they must be distinct. */
static uint32_t find_broken(const struct table_field *field, struct entries entries,
                            size_t record_size, struct bounds bounds, uint64_t *seen)
{
    for (uint32_t i = 0; i < entries.count; i++) {
        int64_t value = (int64_t)field_get(field, entries.first + i * record_size);
        if (value < bounds.least || value >= bounds.end ||
            (seen && seen[value / 64] >> value % 64 & 1))
            return i;
        if (seen)
            seen[value / 64] |= UINT64_C(1) << value % 64;
        else if (field->order != ORDER_ANY)
            bounds.least = value + (field->order == ORDER_RISES);
    }
    return NONE;
}

bool rank_check(const struct rank *rank, const struct rank_table *table,
                const struct profile *profile, uint32_t *broken)
{
    *broken = NONE;
    for (const struct table_field *field = table->table.fields; field->name && *broken == NONE;
         field++) {
        if (field->target == TO_NOTHING && field->order == ORDER_ANY)
            continue;
        uint64_t *seen = NULL;
        if (field->order == ORDER_DISTINCT &&
            !(seen = array_create(profile->node_count / 64 + 1, sizeof *seen)))
            return false;
        *broken = find_broken(field, rank_entries(rank, table), table->table.record_size,
                              bounds_of(field, rank, profile), seen);
        free(seen);
    }
    return true;
}

struct visits rank_visits(const struct rank *rank, uint32_t row)
{
    uint64_t calls = rank_value(rank, METRIC_CALLS, row);
    double deviation = (double)rank->rows[row].visit_deviation;
    return (struct visits){.sum = rank_value(rank, METRIC_TIME, row),
                           .count = calls,
                           .min = rank->rows[row].visit_min,
                           .max = rank->rows[row].visit_max,
                           .squares = deviation * deviation * (double)calls};
}

struct row row_of_visits(uint32_t node, struct visits visits)
{
    double deviation = visits_deviation(visits) + 0.5;
    return (struct row){node, visits.min, visits.max, deviation < 0x1p62 ? (uint64_t)deviation : 0};
}
