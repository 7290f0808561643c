/* Reads one rank's own values. */
#include "core/array.h"
#include "io/hdf5/reader.h"
#include "io/text/labels.h"

#include <stdlib.h>

static void open_ranks(struct profile_file *file)
{
    struct input *input = file->input;
    uint32_t count = file->profile->rank_count;
    file->ranks = input_table_open(input, &rank_table, rank_table.group, count);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        if (file->has_total[total])
            file->totals[total] =
                input_column_open(input, RANK_TOTALS_GROUP, total_name(total), FIELD_UINT64, count);
}

static struct input_table *open_part(struct profile_file *file, enum part part)
{
    const struct table *layout = &part_tables[part];
    if (!file->parts[part])
        file->parts[part] = input_table_open(file->input, layout, layout->group, ANY_LENGTH);
    return file->parts[part];
}

static void open_values(struct profile_file *file)
{
    const struct profile *profile = file->profile;
    uint64_t row_count = input_table_length(open_part(file, PART_ROWS));
    file->values = g_new0(struct input_column *, profile->metric_count);
    file->measured = g_new0(struct input_column *, profile->metric_count);
    file->node_seen = g_new0(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        const char *key = file->metric_keys->pdata[i];
        if (!key)
            continue;
        file->values[i] =
            input_column_open(file->input, METRIC_VALUES_GROUP, key, FIELD_UINT64, row_count);
        file->measured[i] = input_column_open(file->input, METRIC_MEASURED_GROUP, key, FIELD_FLAG,
                                              profile->rank_count);
    }
}

static int32_t id_at(struct profile_file *file, uint32_t index)
{
    int32_t id;
    input_column_read(file->ids, index, 1, &id, 0);
    return id;
}

/* Returns the rank's entries, of which there may be `most`, and sets `*count`. */
static void *read_part(struct profile_file *file, enum part part, const struct rank_record *record,
                       uint32_t index, uint64_t most, uint32_t *count)
{
    struct input *input = file->input;
    const struct table *layout = &part_tables[part];
    struct span span = record->spans[part];
    most = MIN(most, input_table_length(open_part(file, part)));
    if (!input_require(input, span.count <= most, rank_table.group, index))
        return NULL;
    void *entries = array_create(span.count, layout->record_size);
    if (require_memory(input, entries) &&
        input_table_read(file->parts[part], span.first, span.count, entries))
        *count = span.count;
    return entries;
}

static void check_rows(struct profile_file *file, const struct rank *rank, uint64_t first)
{
    uint32_t valid = 0;
    for (; valid < rank->row_count; valid++) {
        uint32_t node = rank->rows[valid].node;
        if (node >= file->profile->node_count || file->node_seen[node])
            break;
        file->node_seen[node] = true;
    }
    for (uint32_t row = 0; row < valid; row++)
        file->node_seen[rank->rows[row].node] = false;
    input_require(file->input, valid == rank->row_count, part_tables[PART_ROWS].group,
                  first + valid);
}

static struct column read_column(struct profile_file *file, uint32_t metric, uint32_t index,
                                 struct span rows)
{
    struct column column = {0};
    if (file->measured[metric])
        input_column_read(file->measured[metric], index, 1, &column.measured, 0);
    if (!column.measured)
        return column;
    column.values = array_create(rows.count, sizeof *column.values);
    if (!require_memory(file->input, column.values))
        return column;
    input_column_read(file->values[metric], rows.first, rows.count, column.values,
                      sizeof *column.values);
    if (bytes_are_zero(column.values, rows.count * sizeof *column.values))
        g_clear_pointer(&column.values, free);
    return column;
}

static void read_rows(struct profile_file *file, const struct rank_record *record, uint32_t index,
                      struct rank *rank)
{
    const struct profile *profile = file->profile;
    rank->rows = read_part(file, PART_ROWS, record, index, profile->node_count, &rank->row_count);
    if (!file->values)
        open_values(file);
    check_rows(file, rank, record->spans[PART_ROWS].first);
    rank->columns = array_create(profile->metric_count, sizeof *rank->columns);
    if (!require_memory(file->input, rank->columns))
        return;
    rank->column_count = profile->metric_count;
    for (uint32_t metric = 0; metric < profile->metric_count; metric++)
        rank->columns[metric] = read_column(file, metric, index, record->spans[PART_ROWS]);
}

static void read_messages(struct profile_file *file, const struct rank_record *record,
                          uint32_t index, struct rank *rank)
{
    rank->messages = read_part(file, PART_MESSAGES, record, index, file->profile->job_size + 1,
                               &rank->message_count);
    for (uint32_t i = 0; i < rank->message_count; i++) {
        int32_t to = rank->messages[i].to;
        bool valid = (to == PEER_OUTSIDE || is_rank_of(file->profile, to)) &&
                     (i == 0 || to > rank->messages[i - 1].to);
        input_require(file->input, valid, part_tables[PART_MESSAGES].group,
                      record->spans[PART_MESSAGES].first + i);
    }
}

static void read_positions(struct profile_file *file, const struct rank_record *record,
                           uint32_t index, struct rank *rank)
{
    rank->positions =
        read_part(file, PART_POSITIONS, record, index, UINT32_MAX, &rank->position_count);
    for (uint32_t i = 0; i < rank->position_count; i++) {
        const struct position *position = &rank->positions[i];
        bool valid = is_index_or_none(position->node, file->profile->node_count) &&
                     position->peer >= PEER_UNKNOWN;
        input_require(file->input, valid, part_tables[PART_POSITIONS].group,
                      record->spans[PART_POSITIONS].first + i);
    }
}

enum status profile_file_read_rank(struct profile_file *file, uint32_t index, unsigned parts,
                                   struct rank *rank)
{
    rank_clear(rank);
    if (!file->ranks)
        open_ranks(file);
    struct rank_record record;
    input_table_read(file->ranks, index, 1, &record);
    bool valid =
        is_rank_of(file->profile, record.id) && (index == 0 || id_at(file, index - 1) < record.id);
    if (!input_require(file->input, valid, rank_table.group, index))
        return input_take_status(file->input);

    *rank = (struct rank){.id = record.id,
                          .pid = record.pid,
                          .finished = record.finished,
                          .has_rows = record.has_rows};
    g_strlcpy(rank->host, record.host, sizeof rank->host);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        if (file->totals[total])
            input_column_read(file->totals[total], index, 1, &rank->totals[total], 0);
    if (parts & RANK_ROWS && rank->has_rows && input_ok(file->input))
        read_rows(file, &record, index, rank);
    if (parts & RANK_MESSAGES && input_ok(file->input))
        read_messages(file, &record, index, rank);
    if (parts & RANK_POSITIONS && input_ok(file->input))
        read_positions(file, &record, index, rank);
    if (parts & RANK_TIMELINE && input_ok(file->input))
        timeline_read(&file->timelines, file->input, file->profile, index, &rank->timeline);
    if (!input_ok(file->input))
        rank_clear(rank);
    return input_take_status(file->input);
}

static void scatter_values(struct profile_file *file, struct span span, uint32_t metric,
                           uint64_t *by_node)
{
    enum { BATCH = 256 };
    struct row rows[BATCH];
    uint64_t values[BATCH];
    for (uint64_t done = 0; done < span.count && input_ok(file->input); done += BATCH) {
        uint64_t first = span.first + done, count = MIN(BATCH, span.count - done);
        input_table_read(file->parts[PART_ROWS], first, count, rows);
        input_column_read(file->values[metric], first, count, values, sizeof *values);
        for (uint64_t i = 0; i < count; i++)
            if (input_require(file->input, rows[i].node < file->profile->node_count,
                              part_tables[PART_ROWS].group, first + i))
                by_node[rows[i].node] = values[i];
    }
}

enum status profile_file_read_values(struct profile_file *file, uint32_t index, uint32_t metric,
                                     uint64_t *by_node, bool *known)
{
    if (!file->ranks)
        open_ranks(file);
    if (!file->values)
        open_values(file);
    struct rank_record record;
    input_table_read(file->ranks, index, 1, &record);
    bool measured = false;
    if (record.has_rows && file->measured[metric])
        input_column_read(file->measured[metric], index, 1, &measured, 0);
    if (measured)
        scatter_values(file, record.spans[PART_ROWS], metric, by_node);
    *known = record.has_rows && (measured || !file->profile->metrics[metric].optional);
    return input_take_status(file->input);
}

enum status profile_file_find_rank(struct profile_file *file, int32_t id, uint32_t *index)
{
    uint32_t count = file->profile->rank_count;
    g_autofree int32_t *ids = g_new(int32_t, count);
    input_column_read(file->ids, 0, count, ids, sizeof *ids);
    if (!input_ok(file->input))
        return input_take_status(file->input);
    for (*index = 0; *index < count; ++*index)
        if (ids[*index] == id)
            return STATUS_OK;
    g_autoptr(GString) present = g_string_new(count ? NULL : "no ranks");
    if (count)
        label_ranks(present, ids, count);
    return status_fail(STATUS_BAD_INPUT, "%s has no rank %d: it has %s", input_path(file->input),
                       id, present->str);
}
