#include "io/export/hatchet.h"

#include "io/cali/format.h"
#include "io/export/json.h"
#include "io/export/own_values.h"
#include "io/export/source.h"
#include "io/gaps.h"
#include "io/text/labels.h"
#include "io/text/safe.h"

#include <string.h>

struct hatchet {
    const struct source *source;
    const struct profile *profile;
    struct json_writer json;
    bool by_rank;   /* if not, a node has one row: its sum over ranks */
    uint32_t *ids;  /* by node: its place in the export, or NONE */
    uint32_t *rows; /* by node: its row in the rank at hand, or NONE */
};

/* Hatchet takes every other top-level key for metadata. */
static void put_metadata(struct hatchet *export)
{
    static const char *const reserved[] = {"data",  "columns",     "column_metadata",
                                           "nodes", CALI_JOB_SIZE, NULL};
    const struct profile *whole = profile_file_profile(export->source->file);
    json_put_integer(&export->json, CALI_JOB_SIZE, whole->job_size);
    json_put_bool(&export->json, CALI_OWN_PREFIX "complete", profile_is_complete(whole));
    for (uint32_t i = 0; i < whole->fact_count; i++) {
        const struct fact *fact = &whole->facts[i];
        const char *prefix = "";
        if (fact->scope != FACT_PROGRAM)
            prefix = fact->scope == FACT_RUN ? CALI_OWN_PREFIX : CALI_SETTING_PREFIX;
        else if (g_strv_contains(reserved, fact->key) ||
                 g_str_has_prefix(fact->key, CALI_OWN_PREFIX))
            prefix = CALI_PROGRAM_PREFIX;
        g_autofree char *key = g_strconcat(prefix, fact->key, NULL);
        json_break(&export->json);
        json_put_fact(&export->json, key, fact);
    }
}

/* In Hatchet, "time" is without the children, and "(inc)" marks whatever is with them. */
static char *column_name(const struct source *source, uint32_t metric, bool inclusive)
{
    static const char *const reserved[] = {"path", "mpi.rank", "rank", "nid", "name",
                                           "node", "file",     "line", NULL};
    const char *name = source->profile->metrics[metric].name;
    if (metric == METRIC_SELF_TIME)
        return g_strdup("time");
    bool clashes = g_strv_contains(reserved, name) || strstr(name, "(inc)");
    g_autoptr(GString) column = g_string_new(clashes ? "metric_" : "");
    text_append_safe(column, name);
    if (clashes)
        g_strdelimit(column->str, "()", '_');
    return g_strconcat(column->str, inclusive ? " (inc)" : "", NULL);
}

/* Scripts know a counter by its plain name, so it has that column too, without the children. */
static bool has_own_column(const struct hatchet *export, uint32_t metric)
{
    return export->profile->metrics[metric].role == ROLE_COUNTER;
}

static void put_columns(struct hatchet *export)
{
    uint32_t count = 1 + export->by_rank;
    struct json_writer *json = &export->json;
    json_open_line(json, "columns", '[');
    json_put_text(json, NULL, "path");
    if (export->by_rank)
        json_put_text(json, NULL, "mpi.rank");
    for (uint32_t metric = 0; metric < export->profile->metric_count; metric++) {
        g_autofree char *name =
            column_name(export->source, metric, export->profile->metrics[metric].rule != RULE_OWN);
        g_autofree char *own = column_name(export->source, metric, false);
        json_put_text(json, NULL, name);
        if (has_own_column(export, metric))
            json_put_text(json, NULL, own);
        count += 1 + has_own_column(export, metric);
    }
    json_close(json, ']');
    json_open_line(json, "column_metadata", '[');
    for (uint32_t column = 0; column < count; column++) {
        json_open(json, NULL, '{');
        json_put_bool(json, "is_value", column > 0);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Hatchet prints labels on terminals as they are, so they are safe text. */
static void put_nodes(struct hatchet *export)
{
    struct json_writer *json = &export->json;
    g_autoptr(GString) label = g_string_new(NULL);
    json_open_line(json, "nodes", '[');
    for (uint32_t i = 0, count = 0; i < export->profile->node_count; i++) {
        const struct node *node = &export->profile->nodes[i];
        export->ids[i] =
            export->source->present[i] && node_kind_in_tree(node->kind) ? count++ : NONE;
        if (export->ids[i] == NONE)
            continue;
        label_node(g_string_truncate(label, 0), export->profile, i);
        g_autofree char *safe = text_safe(label->str);
        json_open_line(json, NULL, '{');
        json_put_text(json, "label", safe);
        json_put_text(json, "column", "path");
        if (node->parent != NONE)
            json_put_integer(json, "parent", export->ids[node->parent]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* That of `rank`, or with null the sum. Hatchet adds up "time" along the tree, so a node on another
 * clock has only "time (inc)". */
static struct cell value_of(const struct hatchet *export, const struct rank *rank, uint32_t index,
                            uint32_t node)
{
    const struct profile *profile = export->profile;
    const struct metric *metric = &profile->metrics[index];
    if (!metric->ranks || !metric_applies(metric, profile->nodes[node].kind) ||
        (index != METRIC_TIME && is_on_another_clock(profile, index, node)))
        return cell_null();
    return rank ? source_value(export->source, rank, index, export->rows[node])
                : cell_amount(metric->unit, profile_spread(profile, index, node).sum);
}

/* By metric: each node's value without its children, or null. */
static GPtrArray *own_columns(const struct hatchet *export, const struct rank *rank)
{
    const struct profile *profile = export->profile;
    GPtrArray *columns = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        uint128 *values =
            has_own_column(export, metric) ? g_new0(uint128, profile->node_count) : NULL;
        g_ptr_array_add(columns, values);
        if (!values)
            continue;
        for (uint32_t node = 0; !rank && node < profile->node_count; node++)
            values[node] = profile_spread(profile, metric, node).sum;
        for (uint32_t row = 0; rank && row < rank->row_count; row++)
            values[rank->rows[row].node] = rank_value(rank, metric, row);
        profile_subtract_children(profile, values);
    }
    return columns;
}

static void put_rows(struct hatchet *export, const struct rank *rank)
{
    g_autoptr(GPtrArray) own = own_columns(export, rank);
    struct json_writer *json = &export->json;
    for (uint32_t node = 0; node < export->profile->node_count; node++) {
        if (export->ids[node] == NONE)
            continue;
        json_open_line(json, NULL, '[');
        json_put_integer(json, NULL, export->ids[node]);
        if (rank)
            json_put_integer(json, NULL, rank->id);
        for (uint32_t metric = 0; metric < export->profile->metric_count; metric++) {
            json_put_cell(json, NULL, value_of(export, rank, metric, node));
            if (own->pdata[metric])
                json_put_amount(json, NULL, UNIT_COUNT, ((uint128 *)own->pdata[metric])[node]);
        }
        json_close(json, ']');
    }
}

static enum status put_rank(const struct rank *rank, void *context)
{
    struct hatchet *export = context;
    for (uint32_t node = 0; node < export->profile->node_count; node++)
        export->rows[node] = NONE;
    for (uint32_t row = 0; row < rank->row_count; row++)
        export->rows[rank->rows[row].node] = row;
    put_rows(export, rank);
    return STATUS_OK;
}

static enum status note_rows(const struct rank *rank, void *context)
{
    struct hatchet *export = context;
    export->by_rank &= rank->has_rows;
    return STATUS_OK;
}

/* Hatchet makes up zeros for every rank that is left out below the highest. So there is a column
 * of ranks only if all of them are there. */
static enum status put_export(const struct source *source, const struct export_request *request)
{
    const struct profile *profile = source->profile;
    g_autofree uint32_t *ids = g_new(uint32_t, profile->node_count);
    g_autofree uint32_t *rows = g_new(uint32_t, profile->node_count);
    bool all_ranks =
        request->rank == ALL_RANKS && profile_listed_ranks(profile) == profile->job_size;
    struct hatchet export = {source, profile, {.out = request->out}, all_ranks, ids, rows};
    enum status status = source_each_rank(source, 0, note_rows, &export);
    if (status)
        return status;
    json_open(&export.json, NULL, '{');
    put_metadata(&export);
    put_columns(&export);
    put_nodes(&export);
    json_open_line(&export.json, "data", '[');
    if (export.by_rank)
        status = source_each_rank(source, RANK_ROWS, put_rank, &export);
    else
        put_rows(&export, NULL);
    /* An export that failed is left open, so that no reader takes it for whole. */
    fputs(status ? "\n" : "]}\n", request->out);
    return status;
}

enum status export_hatchet(const struct export_request *request)
{
    return source_export(request, put_export);
}
