#include "io/profile_file.h"
#include "io/text/progress.h"

#include "io/hdf5/layout.h"
#include "io/hdf5/output.h"
#include "io/hdf5/timelines.h"

#include <glib.h>
#include <malloc.h>
#include <string.h>

static struct output_table *open_table(struct output *output, const struct table *table)
{
    return output_table_open(output, table, table->group, NULL);
}

static void write_table(struct output *output, const struct table *table, const void *records,
                        size_t count)
{
    struct output_table *open = open_table(output, table);
    output_table_append(open, records, count);
    output_table_close(open);
}

static void write_nodes(struct output *output, const struct profile *profile)
{
    struct output_table *nodes = open_table(output, &node_table);
    struct output_table *visits = open_table(output, &visit_table);
    struct output_table *sizes = open_table(output, &size_table);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        struct node_record record = {*node, node_kind_name(node->kind),
                                     words_of_classes(node->classes),
                                     node_kind_in_tree(node->kind)};
        output_table_append(nodes, &record, 1);
        struct statistics_record statistics = record_of_visits(profile_visits(profile, i));
        output_table_append(visits, &statistics, 1);
        for (uint32_t size = 0; node->sizes && size < SIZE_CLASSES; size++)
            if (node->sizes[size])
                output_table_append(sizes, &(struct size_record){i, size, node->sizes[size]}, 1);
    }
    output_table_close(nodes);
    output_table_close(visits);
    output_table_close(sizes);
}

static void write_spreads(struct output *output, const struct profile *profile, uint32_t index,
                          const char *key)
{
    const struct metric *metric = &profile->metrics[index];
    g_autofree char *group = g_strconcat(METRIC_SPREADS_GROUP "/", key, NULL);
    struct output_table *spreads =
        output_table_open(output, &spread_table, group, unit_words[metric->unit]);
    /* A metric that no rank measured has no statistics, not zeros. */
    for (uint32_t node = 0; metric->ranks > 0 && node < profile->node_count; node++) {
        struct statistics_record record =
            record_of_spread(profile_spread(profile, index, node), metric->ranks);
        output_table_append(spreads, &record, 1);
    }
    output_table_close(spreads);
}

static void write_metrics(struct output *output, const struct profile *profile, char *const *keys)
{
    struct output_table *metrics = open_table(output, &metric_table);
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        struct metric_record record = {*metric, keys[i], unit_words[metric->unit],
                                       rule_words[metric->rule], metric_roles[metric->role].name};
        output_table_append(metrics, &record, 1);
        write_spreads(output, profile, i, keys[i]);
    }
    output_table_close(metrics);
}

static void write_totals(struct output *output, const struct profile *profile)
{
    struct total_record names[TOTAL_COUNT];
    struct output_table *spreads =
        output_table_open(output, &spread_table, total_table.group, NULL);
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        names[total] = (struct total_record){total_name(total), unit_words[total_unit(total)]};
        struct statistics_record record =
            record_of_spread(profile->totals[total], profile->rank_count);
        output_table_append(spreads, &record, 1);
    }
    output_table_close(spreads);
    write_table(output, &total_table, names, TOTAL_COUNT);
}

static void write_facts(struct output *output, const struct profile *profile)
{
    struct output_table *facts = open_table(output, &fact_table);
    for (uint32_t i = 0; i < profile->fact_count; i++) {
        const struct fact *fact = &profile->facts[i];
        struct fact_record record = {
            .scope = fact_scope_words[fact->scope],
            .key = fact->key,
            .type = fact_type_words[fact->type],
            .text = fact->type == FACT_TEXT ? fact->text : "",
            .integer = fact->type == FACT_INTEGER ? fact->number.integer : 0,
            .natural = fact->type == FACT_UNSIGNED ? fact->number.natural : 0,
            .real = fact->type == FACT_REAL ? fact->number.real : 0,
            .rank = fact->rank,
        };
        output_table_append(facts, &record, 1);
    }
    output_table_close(facts);
}

static void write_warnings(struct output *output, const struct profile *profile)
{
    write_table(output, &warning_table, profile->warnings, profile->warning_count);
    struct output_table *ranks = open_table(output, &warning_rank_table);
    for (uint32_t i = 0; i < profile->warning_count; i++) {
        const struct warning *warning = &profile->warnings[i];
        for (uint32_t k = 0; k < MIN(warning->rank_count, WARNING_RANKS); k++)
            output_table_append(ranks, &(struct warning_rank_record){i, warning->ranks[k]}, 1);
    }
    output_table_close(ranks);
}

/* The columns that grow with each rank. */
struct rank_writer {
    const struct profile *profile;
    GHashTable *hosts; /* a set, which owns the names */
    struct output_table *ranks, *parts[PART_COUNT];
    struct output_column *totals[TOTAL_COUNT], *owners[PART_COUNT];
    struct output_column **values, **measured; /* by metric */
    uint64_t lengths[PART_COUNT];
};

static struct rank_writer rank_writer_open(struct output *output, const struct profile *profile,
                                           char *const *keys)
{
    struct rank_writer writer = {
        .profile = profile,
        .hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .ranks = open_table(output, &rank_table),
        .values = g_new(struct output_column *, profile->metric_count),
        .measured = g_new(struct output_column *, profile->metric_count),
    };
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        writer.totals[total] = output_column_open(output, RANK_TOTALS_GROUP, total_name(total),
                                                  FIELD_UINT64, unit_words[total_unit(total)]);
    for (enum part part = 0; part < PART_COUNT; part++) {
        writer.parts[part] = open_table(output, &part_tables[part]);
        writer.owners[part] = output_column_open(output, part_tables[part].group, part_owners[part],
                                                 FIELD_INT32, NULL);
    }
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        writer.values[i] = output_column_open(output, METRIC_VALUES_GROUP, keys[i], FIELD_UINT64,
                                              unit_words[profile->metrics[i].unit]);
        writer.measured[i] =
            output_column_open(output, METRIC_MEASURED_GROUP, keys[i], FIELD_FLAG, NULL);
    }
    return writer;
}

static void rank_writer_close(struct rank_writer *writer)
{
    output_table_close(writer->ranks);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        output_column_close(writer->totals[total]);
    for (enum part part = 0; part < PART_COUNT; part++) {
        output_table_close(writer->parts[part]);
        output_column_close(writer->owners[part]);
    }
    for (uint32_t i = 0; i < writer->profile->metric_count; i++) {
        output_column_close(writer->values[i]);
        output_column_close(writer->measured[i]);
    }
    g_free(writer->values);
    g_free(writer->measured);
    g_hash_table_unref(writer->hosts);
}

static const char *keep_host(struct rank_writer *writer, const char *host)
{
    char *kept = g_hash_table_lookup(writer->hosts, host);
    if (!kept) {
        kept = g_strdup(host);
        g_hash_table_add(writer->hosts, kept);
    }
    return kept;
}

static struct span write_part(struct rank_writer *writer, enum part part, int32_t owner,
                              const void *entries, uint32_t count)
{
    struct span span = {writer->lengths[part], count};
    output_table_append(writer->parts[part], entries, count);
    output_column_append(writer->owners[part], &owner, 0, count);
    writer->lengths[part] += count;
    return span;
}

static void write_values(struct rank_writer *writer, const struct rank *rank, uint32_t metric)
{
    struct column column = {.measured = !writer->profile->metrics[metric].optional};
    if (metric < rank->column_count)
        column = rank->columns[metric];
    bool measured = column.measured && rank->has_rows;
    output_column_append(writer->measured[metric], &measured, 0, 1);
    if (measured && column.values)
        output_column_append(writer->values[metric], column.values, sizeof *column.values,
                             rank->row_count);
    else
        output_column_append(writer->values[metric], &(uint64_t){measured ? 0 : NOT_MEASURED}, 0,
                             rank->row_count);
}

static void write_rank(struct rank_writer *writer, const struct rank *rank)
{
    struct rank_record record = {
        .id = rank->id,
        .pid = rank->pid,
        .host = keep_host(writer, rank->host),
        .finished = rank->finished,
        .has_rows = rank->has_rows,
    };
    record.spans[PART_ROWS] = write_part(writer, PART_ROWS, rank->id, rank->rows, rank->row_count);
    record.spans[PART_MESSAGES] =
        write_part(writer, PART_MESSAGES, rank->id, rank->messages, rank->message_count);
    record.spans[PART_POSITIONS] =
        write_part(writer, PART_POSITIONS, rank->id, rank->positions, rank->position_count);
    output_table_append(writer->ranks, &record, 1);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        output_column_append(writer->totals[total], &rank->totals[total], 0, 1);
    for (uint32_t metric = 0; metric < writer->profile->metric_count; metric++)
        write_values(writer, rank, metric);
}

/* Returns how many ranks the source gave. */
static uint32_t write_ranks(struct output *output, struct rank_writer *writer,
                            struct rank_source source, uint32_t expected)
{
    struct rank rank = {0};
    struct timeline_writer timelines = {0};
    uint32_t count = 0;
    for (bool done = false; output_ok(output); count++) {
        output_note(output, source.next(source.context, &rank, &done));
        if (done || !output_ok(output))
            break;
        progress_show("Writing the profile", count, expected);
        write_rank(writer, &rank);
        timeline_writer_add(&timelines, output, &rank);
    }
    progress_end();
    timeline_writer_close(&timelines, output);
    rank_clear(&rank);
    return count;
}

static void write_attributes(struct output *output, const struct profile *profile,
                             uint32_t host_count)
{
    struct job_record job = {
        .job_size = profile->job_size,
        .rank_count = profile->rank_count,
        .finished_count = profile->finished_count,
        .host_count = host_count,
        .first_rank = profile->first_rank,
        .complete = profile_is_complete(profile),
    };
    output_attribute(output, WRITER_ATTRIBUTE, FIELD_TEXT, &(const char *){PMPIPROF_VERSION});
    output_attribute(output, VERSION_ATTRIBUTE, FIELD_UINT32, &(uint32_t){PROFILE_FORMAT_VERSION});
    for (const struct field *field = job_attributes; field->name; field++)
        output_attribute(output, field->name, field->type, (const char *)&job + field->offset);
}

/* `spent` is the profile, if its nodes' values may go; or null. */
static enum status write_file(const char *path, const struct profile *profile,
                              struct rank_source ranks, struct profile *spent)
{
    g_auto(GStrv) keys = g_new0(char *, profile->metric_count + 1);
    for (uint32_t i = 0; i < profile->metric_count; i++)
        keys[i] = metric_key(profile->metrics[i].name, i);

    struct output *output = output_create(path);
    write_table(output, &module_table, profile->modules, profile->module_count);
    write_table(output, &site_table, profile->sites, profile->site_count);
    write_nodes(output, profile);
    write_metrics(output, profile, keys);
    write_totals(output, profile);
    write_facts(output, profile);
    write_warnings(output, profile);
    if (spent) {
        profile_drop_node_values(spent);
        malloc_trim(0);
    }

    struct rank_writer writer = rank_writer_open(output, profile, keys);
    uint32_t count = write_ranks(output, &writer, ranks, profile->rank_count);
    if (output_ok(output) && count != profile->rank_count)
        output_note(output, status_fail(STATUS_BAD_DATA,
                                        "cannot write %s: the profile has %u ranks, but the data "
                                        "of %u came with it",
                                        path, profile->rank_count, count));
    write_attributes(output, profile, g_hash_table_size(writer.hosts));
    rank_writer_close(&writer);
    return output_commit(output);
}

enum status profile_file_write(const char *path, const struct profile *profile,
                               struct rank_source ranks)
{
    return write_file(path, profile, ranks, NULL);
}

enum status profile_file_write_last(const char *path, struct profile *profile,
                                    struct rank_source ranks)
{
    profile_drop_node_index(profile);
    return write_file(path, profile, ranks, profile);
}
