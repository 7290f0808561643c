/* Reads one rank's own values. */
#include "core/array.h"
#include "io/gaps.h"
#include "io/hdf5/reader.h"
#include "io/text/labels.h"

#include <stdlib.h>

static void open_ranks(struct profile_file *file)
{
    struct input *input = file->input;
    uint32_t count = file->profile->rank_count;
    file->heads = input_table_open(input, &head_table, head_table.name, count);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        if (file->has_total[total])
            file->totals[total] =
                input_column_open(input, RANK_TOTALS_GROUP, total_name(total), FIELD_UINT64, count);
}

/* Null for a table that is newer than the file. */
static const struct table_reader *open_spans(struct profile_file *file, enum table_id id)
{
    struct table_reader *table = &file->tables[id];
    if (table->firsts)
        return table;
    struct input *input = file->input;
    const struct rank_table *layout = &rank_tables[id];
    g_autofree char *first = span_first_name(layout), *count = span_count_name(layout);
    if (layout->since && !input_has(input, span_group(layout), first))
        return NULL;
    uint32_t ranks = file->profile->rank_count;
    table->firsts = input_column_open(input, span_group(layout), first, FIELD_UINT64, ranks);
    table->counts = input_column_open(input, span_group(layout), count, FIELD_UINT32, ranks);
    return table;
}

static struct input_table *open_entries(struct profile_file *file, enum table_id id)
{
    const struct table_schema *layout = &rank_tables[id].table;
    if (!file->tables[id].entries)
        file->tables[id].entries = input_table_open(file->input, layout, layout->name, ANY_LENGTH);
    return file->tables[id].entries;
}

/* Where one rank's entries are. */
struct span {
    uint64_t first;
    uint32_t count;
};

static struct span read_span(const struct table_reader *table, uint32_t index)
{
    struct span span;
    input_column_read(table->firsts, index, 1, &span.first, 0);
    input_column_read(table->counts, index, 1, &span.count, 0);
    return span;
}

static void open_values(struct profile_file *file)
{
    const struct profile *profile = file->profile;
    open_spans(file, TABLE_ROWS);
    uint64_t row_count = input_table_length(open_entries(file, TABLE_ROWS));
    file->values = g_new0(struct input_column *, profile->metric_count);
    file->measured = g_new0(struct input_column *, profile->metric_count);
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

static void read_entries(struct profile_file *file, enum table_id id, uint32_t index,
                         struct rank *rank)
{
    struct input *input = file->input;
    const struct rank_table *layout = &rank_tables[id];
    const struct table_reader *table = open_spans(file, id);
    if (!table)
        return;
    struct span span = read_span(table, index);
    /* Most tables of most jobs are empty, and opening a column costs more than reading it. */
    struct input_table *stored = span.count ? open_entries(file, id) : NULL;
    if (!input_require(input, !stored || span.count <= input_table_length(stored),
                       span_group(layout), index))
        return;
    struct entries entries = rank_open_entries(rank, layout, span.count);
    uint32_t broken;
    if (require_memory(input, entries.first) &&
        (!stored || input_table_read(stored, span.first, span.count, entries.first)) &&
        require_memory(input, rank_check(rank, layout, file->profile, &broken)))
        input_require(input, broken == NONE, layout->table.name, span.first + broken);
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

static void read_columns(struct profile_file *file, uint32_t index, struct rank *rank)
{
    const struct profile *profile = file->profile;
    if (!file->values)
        open_values(file);
    rank->columns = array_create(profile->metric_count, sizeof *rank->columns);
    if (!require_memory(file->input, rank->columns))
        return;
    rank->column_count = profile->metric_count;
    struct span rows = read_span(&file->tables[TABLE_ROWS], index);
    for (uint32_t metric = 0; metric < profile->metric_count; metric++)
        rank->columns[metric] = read_column(file, metric, index, rows);
}

static void read_head(struct profile_file *file, uint32_t index, struct rank *rank)
{
    if (!file->heads)
        open_ranks(file);
    struct rank_head head;
    input_table_read(file->heads, index, 1, &head);
    bool valid =
        is_rank_of(file->profile, head.id) && (index == 0 || id_at(file, index - 1) < head.id);
    input_require(file->input, valid, head_table.name, index);
    *rank = (struct rank){
        .id = head.id, .pid = head.pid, .finished = head.finished, .has_rows = head.has_rows};
    g_strlcpy(rank->host, head.host, sizeof rank->host);
    g_strlcpy(rank->executable, head.executable, sizeof rank->executable);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        if (file->totals[total])
            input_column_read(file->totals[total], index, 1, &rank->totals[total], 0);
}

static void read_tracing(struct profile_file *file, uint32_t index, struct timeline *timeline)
{
    if (!file->timelines && input_has_attribute(file->input, TRACED_ATTRIBUTE))
        file->timelines = input_table_open(file->input, &timeline_table, timeline_table.name,
                                           file->profile->rank_count);
    if (file->timelines)
        input_table_read(file->timelines, index, 1, timeline);
}

enum status profile_file_read_rank(struct profile_file *file, uint32_t index, unsigned parts,
                                   struct rank *rank)
{
    if (file->import.profile)
        return cali_read_rank(&file->import, index, parts & RANK_ROWS, rank);
    rank_clear(rank);
    read_head(file, index, rank);
    if (parts & rank_part(TABLE_STREAMS))
        parts |= rank_part(TABLE_DEVICES); /* which they refer to */
    if (parts & (RANK_TRACING | RANK_TIMELINE))
        read_tracing(file, index, &rank->timeline);
    for (enum table_id id = 0; id < TABLE_COUNT && input_ok(file->input); id++)
        if (parts & rank_part(id) && rank_has_table(rank, id))
            read_entries(file, id, index, rank);
    if (parts & RANK_ROWS && rank->has_rows && input_ok(file->input))
        read_columns(file, index, rank);
    if (!input_ok(file->input))
        rank_clear(rank);
    return input_take_status(file->input);
}

enum { BATCH = 256 };

/* A rank is often asked for several metrics, and going back would inflate its rows again. */
static const uint32_t *read_row_nodes(struct profile_file *file, struct span span)
{
    if (file->row_nodes && file->first_row == span.first && file->row_nodes->len == span.count)
        return (const uint32_t *)(void *)file->row_nodes->data;
    if (file->row_nodes)
        g_array_unref(file->row_nodes);
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct row rows[BATCH];
    for (uint64_t done = 0; done < span.count && input_ok(file->input); done += BATCH) {
        uint64_t first = span.first + done, count = MIN(BATCH, span.count - done);
        input_table_read(file->tables[TABLE_ROWS].entries, first, count, rows);
        for (uint64_t i = 0; i < count; i++)
            if (input_require(file->input, rows[i].node < file->profile->node_count,
                              rank_tables[TABLE_ROWS].table.name, first + i))
                g_array_append_val(nodes, rows[i].node);
    }
    file->row_nodes = nodes;
    file->first_row = span.first;
    return (const uint32_t *)(void *)nodes->data;
}

static void scatter_values(struct profile_file *file, struct span span, uint32_t metric,
                           uint64_t *by_node)
{
    const uint32_t *nodes = read_row_nodes(file, span);
    uint64_t values[BATCH];
    for (uint64_t done = 0; done < span.count && input_ok(file->input); done += BATCH) {
        uint64_t count = MIN(BATCH, span.count - done);
        input_column_read(file->values[metric], span.first + done, count, values, sizeof *values);
        for (uint64_t i = 0; i < count; i++)
            by_node[nodes[done + i]] = values[i];
    }
}

enum status profile_file_read_values(struct profile_file *file, uint32_t index, uint32_t metric,
                                     uint64_t *by_node, bool *known)
{
    if (file->import.profile) {
        *known = cali_read_values(&file->import, index, metric, by_node);
        return STATUS_OK;
    }
    struct rank rank;
    read_head(file, index, &rank);
    if (!file->values)
        open_values(file);
    bool measured = false;
    if (rank.has_rows && file->measured[metric])
        input_column_read(file->measured[metric], index, 1, &measured, 0);
    if (measured)
        scatter_values(file, read_span(&file->tables[TABLE_ROWS], index), metric, by_node);
    *known = rank.has_rows && (measured || !file->profile->metrics[metric].optional);
    return input_take_status(file->input);
}

enum status profile_file_require_ranks(const struct profile_file *file)
{
    if (!profile_lacks(file->profile, GAP_RANKS))
        return STATUS_OK;
    return status_fail(STATUS_BAD_INPUT,
                       "%s has only statistics over its ranks, and no values of single ones. The "
                       "view tree shows them",
                       file->input->path);
}

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */
enum status profile_file_find_rank(struct profile_file *file, int32_t id, uint32_t *index)
{
    if (profile_file_require_ranks(file))
        return STATUS_BAD_INPUT;
    uint32_t count = file->profile->rank_count;
    g_autofree int32_t *ids = g_new(int32_t, count);
    for (uint32_t i = 0; file->import.ranks && i < count; i++)
        ids[i] = file->import.ranks[i].id;
    if (!file->import.ranks)
        input_column_read(file->ids, 0, count, ids, sizeof *ids);
    if (!input_ok(file->input))
        return input_take_status(file->input);
    for (*index = 0; *index < count; ++*index)
        if (ids[*index] == id)
            return STATUS_OK;
    g_autoptr(GString) present = g_string_new(count ? NULL : "no ranks");
    if (count)
        label_ranks(present, ids, count);
    return status_fail(STATUS_BAD_INPUT, "%s has no rank %d: it has %s", file->input->path, id,
                       present->str);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

enum status profile_file_read_rank_by_id(struct profile_file *file, int32_t id, unsigned parts,
                                         struct rank *rank)
{
    uint32_t index = 0;
    enum status status = profile_file_find_rank(file, id, &index);
    return status ? status : profile_file_read_rank(file, index, parts, rank);
}
