#include "io/hdf5/write_ranks.h"

#include "io/hdf5/bulk.h"
#include "io/hdf5/layout.h"
#include "io/text/progress.h"

#include <glib.h>

/* Zeroed until it is opened. */
struct table_writer {
    struct output_table *entries;
    struct output_column *owners, *firsts, *counts;
    uint64_t length;
    bool is_bulk; /* its entries come as finished chunks, and not with their ranks */
};

struct rank_writer {
    struct output *output;
    const struct profile *profile;
    struct chunk_reader *chunks;     /* may be null */
    GHashTable *hosts, *executables; /* sets, which own the names */
    struct output_table *heads, *timelines;
    struct table_writer tables[TABLE_COUNT];
    struct output_column *totals[TOTAL_COUNT];
    struct output_column **values, **measured; /* by metric */
    uint32_t rank_count, traced_count;
};

/* The ranks so far have no entries. */
static struct table_writer open_table(const struct rank_writer *writer,
                                      const struct rank_table *layout)
{
    struct output *output = writer->output;
    const char *group = layout->table.name;
    g_autofree char *first = span_first_name(layout), *count = span_count_name(layout);
    struct table_writer table = {
        .entries = output_table_open(output, &layout->table, group, NULL),
        .owners = output_column_open(output, group, table_owner(layout)->name, FIELD_INT32, NULL),
        .firsts = output_column_open(output, span_group(layout), first, FIELD_UINT64, NULL),
        .counts = output_column_open(output, span_group(layout), count, FIELD_UINT32, NULL),
    };
    output_column_append(table.firsts, &(uint64_t){0}, 0, writer->rank_count);
    output_column_append(table.counts, &(uint32_t){0}, 0, writer->rank_count);
    return table;
}

static struct output_column *bulk_column(const struct rank_writer *writer, enum table_id id,
                                         uint32_t column)
{
    const struct table_writer *table = &writer->tables[id];
    size_t fields = table_width(&rank_tables[id].table);
    if (column < fields)
        return output_table_column(table->entries, column);
    return column == fields ? table->owners : writer->values[column - fields - 1];
}

static void place_chunk(void *writer, const struct chunk *chunk)
{
    output_column_place(bulk_column(writer, chunk->table, chunk->column), chunk->index,
                        chunk->bytes, chunk->size);
}

static void open_tables(struct rank_writer *writer, bool in_timeline)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        if (rank_tables[id].in_timeline != in_timeline)
            continue;
        uint64_t length = writer->chunks ? chunk_reader_length(writer->chunks, id) : 0;
        writer->tables[id] = open_table(writer, &rank_tables[id]);
        writer->tables[id].is_bulk = length > 0;
        for (uint32_t i = 0; length && i < bulk_width(id, writer->profile); i++)
            output_column_reserve(bulk_column(writer, id, i), length);
    }
}

static void open_ranks(struct rank_writer *writer, char *const *keys)
{
    struct output *output = writer->output;
    const struct profile *profile = writer->profile;
    writer->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    writer->executables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    writer->heads = output_table_open(output, &head_table, head_table.name, NULL);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        writer->totals[total] = output_column_open(output, RANK_TOTALS_GROUP, total_name(total),
                                                   FIELD_UINT64, unit_words[total_unit(total)]);
    writer->values = g_new(struct output_column *, profile->metric_count);
    writer->measured = g_new(struct output_column *, profile->metric_count);
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        writer->values[i] = output_column_open(output, METRIC_VALUES_GROUP, keys[i], FIELD_UINT64,
                                               unit_words[profile->metrics[i].unit]);
        writer->measured[i] =
            output_column_open(output, METRIC_MEASURED_GROUP, keys[i], FIELD_FLAG, NULL);
    }
    open_tables(writer, false);
}

/* A file has the timeline's tables only if some rank was traced. */
static void open_timelines(struct rank_writer *writer)
{
    writer->timelines =
        output_table_open(writer->output, &timeline_table, timeline_table.name, NULL);
    for (uint32_t i = 0; i < writer->rank_count; i++)
        output_table_append(writer->timelines, &(struct timeline){0}, 1);
    open_tables(writer, true);
}

static const char *keep_name(GHashTable *names, const char *name)
{
    char *kept = g_hash_table_lookup(names, name);
    if (!kept) {
        kept = g_strdup(name);
        g_hash_table_add(names, kept);
    }
    return kept;
}

static void write_entries(struct table_writer *table, int32_t owner, struct entries entries)
{
    if (!table->is_bulk) {
        output_table_append(table->entries, entries.first, entries.count);
        output_column_append(table->owners, &owner, 0, entries.count);
    }
    output_column_append(table->firsts, &table->length, 0, 1);
    output_column_append(table->counts, &entries.count, 0, 1);
    table->length += entries.count;
}

static void write_values(struct rank_writer *writer, const struct rank *rank, uint32_t metric)
{
    bool measured = rank_measures(rank, writer->profile, metric);
    output_column_append(writer->measured[metric], &measured, 0, 1);
    if (writer->tables[TABLE_ROWS].is_bulk)
        return;
    struct strip values = rank_metric_strip(rank, writer->profile, metric);
    output_column_append(writer->values[metric], values.first, values.step, rank->row_count);
}

static void write_rank(struct rank_writer *writer, const struct rank *rank)
{
    struct rank_head head = rank_head(rank);
    head.host = keep_name(writer->hosts, rank->host);
    head.executable = keep_name(writer->executables, rank->executable);
    output_table_append(writer->heads, &head, 1);
    if (rank->timeline.traced && writer->traced_count++ == 0)
        open_timelines(writer);
    if (writer->timelines)
        output_table_append(writer->timelines, &rank->timeline, 1);
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (writer->tables[id].entries)
            write_entries(&writer->tables[id], rank->id, rank_entries(rank, &rank_tables[id]));
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        output_column_append(writer->totals[total], &rank->totals[total], 0, 1);
    for (uint32_t metric = 0; metric < writer->profile->metric_count; metric++)
        write_values(writer, rank, metric);
}

struct ranks_written write_ranks(struct output *output, const struct profile *profile,
                                 char *const *keys, struct rank_source source,
                                 struct chunk_reader *chunks)
{
    struct rank_writer writer = {.output = output, .profile = profile, .chunks = chunks};
    open_ranks(&writer, keys);
    if (chunks)
        chunk_reader_listen(chunks, place_chunk, &writer);
    struct rank rank = {0};
    for (bool done = false; output_ok(output); writer.rank_count++) {
        output_note(output, source.next(source.context, &rank, &done));
        if (done || !output_ok(output))
            break;
        progress_show("Writing the profile", writer.rank_count, profile->rank_count);
        write_rank(&writer, &rank);
    }
    progress_end();
    rank_clear(&rank);
    struct ranks_written written = {writer.rank_count, g_hash_table_size(writer.hosts)};
    if (writer.traced_count)
        output_attribute(output, TRACED_ATTRIBUTE, FIELD_UINT32, &writer.traced_count);
    output_close_columns(output);
    g_free(writer.values);
    g_free(writer.measured);
    g_hash_table_unref(writer.hosts);
    g_hash_table_unref(writer.executables);
    return written;
}
