/* Writes what does not grow with the number of ranks. */
#include "io/hdf5/layout.h"
#include "io/hdf5/write_ranks.h"
#include "io/profile_file.h"
#include "io/text/headings.h"
#include "io/text/labels.h"

#include <glib.h>
#include <malloc.h>
#include <string.h>

static struct output_table *open_table(struct output *output, const struct table_schema *table)
{
    return output_table_open(output, table, table->name, NULL);
}

static void write_sites(struct output *output, const struct profile *profile)
{
    struct output_table *modules = open_table(output, &module_table);
    for (uint32_t i = 0; i < profile->module_count; i++) {
        const struct module *module = &profile->modules[i];
        output_table_append(modules,
                            &(struct module_record){*module, module_kind_words[module->kind]}, 1);
    }
    output_table_append(open_table(output, &inlined_table), profile->inlined,
                        profile->inlined_count);
    struct output_table *sites = open_table(output, &site_table);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    /* The labels of all frames of a call path would take the square of its depth. */
    bool *has_node = g_new0(bool, profile->site_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (profile->nodes[i].site != NONE)
            has_node[profile->nodes[i].site] = true;
    for (uint32_t i = 0; i < profile->site_count; i++) {
        GString *label = g_string_new(NULL);
        (has_node[i] ? label_site : label_place)(label, profile, i);
        g_ptr_array_add(labels, g_string_free(label, FALSE));
        output_table_append(sites, &(struct site_record){profile->sites[i], labels->pdata[i]}, 1);
    }
    g_free(has_node);
    output_close_columns(output);
}

static void write_nodes(struct output *output, const struct profile *profile)
{
    struct output_table *nodes = open_table(output, &node_table);
    struct output_table *visits = open_table(output, &visit_table);
    struct output_table *sizes = open_table(output, &size_table);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        struct node_record record = {node_as_row(node), node_kind_name(node->kind),
                                     words_of_classes(node->classes), node_kind_in_tree(node->kind),
                                     node_part_of(node)};
        output_table_append(nodes, &record, 1);
        struct statistics_record statistics = record_of_visits(profile_visits(profile, i));
        output_table_append(visits, &statistics, 1);
        for (uint32_t size = 0; node->sizes && size < SIZE_CLASSES; size++)
            if (node->sizes[size])
                output_table_append(sizes, &(struct size_record){i, size, node->sizes[size]}, 1);
    }
    output_close_columns(output);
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
    output_close_columns(output);
}

static void write_metrics(struct output *output, const struct profile *profile, char *const *keys)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < profile->metric_count; i++)
        g_ptr_array_add(names, (char *)profile->metrics[i].name);
    g_auto(GStrv) node_columns = metric_stems_in_nodes(names);
    g_auto(GStrv) rank_columns = metric_stems_in_rows(names);
    struct output_table *metrics = open_table(output, &metric_table);
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        struct metric_record record = {*metric,
                                       keys[i],
                                       unit_words[metric->unit],
                                       rule_words[metric->rule],
                                       metric_roles[metric->role].name,
                                       node_columns[i],
                                       rank_columns[i]};
        output_table_append(metrics, &record, 1);
    }
    output_close_columns(output);
    for (uint32_t i = 0; i < profile->metric_count; i++)
        write_spreads(output, profile, i, keys[i]);
}

static void write_totals(struct output *output, const struct profile *profile)
{
    struct output_table *names = open_table(output, &total_table);
    struct output_table *spreads = output_table_open(output, &spread_table, total_table.name, NULL);
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        struct total_record name = {total_name(total), unit_words[total_unit(total)]};
        output_table_append(names, &name, 1);
        struct statistics_record record =
            record_of_spread(profile->totals[total], profile->rank_count);
        output_table_append(spreads, &record, 1);
    }
    output_close_columns(output);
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
    output_close_columns(output);
}

static void write_warnings(struct output *output, const struct profile *profile)
{
    output_table_append(open_table(output, &warning_table), profile->warnings,
                        profile->warning_count);
    struct output_table *ranks = open_table(output, &warning_rank_table);
    for (uint32_t i = 0; i < profile->warning_count; i++) {
        const struct warning *warning = &profile->warnings[i];
        for (uint32_t k = 0; k < MIN(warning->rank_count, WARNING_RANKS); k++)
            output_table_append(ranks, &(struct warning_rank_record){i, warning->ranks[k]}, 1);
    }
    output_close_columns(output);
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
    for (const struct table_field *field = job_attributes; field->name; field++)
        output_attribute(output, field->name, field->type, (const char *)&job + field->offset);
}

/* `spent` is the profile, if its nodes' values may go; or null. */
static enum status write_file(const char *path, const struct profile *profile,
                              struct rank_source ranks, struct chunk_reader *chunks,
                              struct profile *spent, bool compact)
{
    g_auto(GStrv) keys = g_new0(char *, profile->metric_count + 1);
    for (uint32_t i = 0; i < profile->metric_count; i++)
        keys[i] = metric_key(profile->metrics[i].name, i);

    struct output *output = output_create(path, compact);
    write_sites(output, profile);
    write_nodes(output, profile);
    write_metrics(output, profile, keys);
    write_totals(output, profile);
    write_facts(output, profile);
    write_warnings(output, profile);
    if (spent) {
        profile_drop_node_values(spent);
        malloc_trim(0);
    }

    struct ranks_written written = write_ranks(output, profile, keys, ranks, chunks);
    if (output_ok(output) && written.rank_count != profile->rank_count)
        output_note(output, status_fail(STATUS_BAD_DATA,
                                        "cannot write %s: the profile has %u ranks, but the data "
                                        "of %u came with it",
                                        path, profile->rank_count, written.rank_count));
    write_attributes(output, profile, written.host_count);
    return output_commit(output);
}

enum status profile_file_write_compact(const char *path, const struct profile *profile,
                                       struct rank_source ranks)
{
    return write_file(path, profile, ranks, NULL, NULL, true);
}

enum status profile_file_write(const char *path, struct profile *profile, struct rank_source ranks,
                               struct chunk_reader *chunks)
{
    profile_drop_node_index(profile);
    return write_file(path, profile, ranks, chunks, profile, false);
}
