/* The file holds values rank by rank and JSON lists them node by node, so they are turned around in
 * batches of nodes: one pass over the ranks for each batch. */
#include "core/profile/blocking.h"
#include "core/profile/series.h"
#include "io/export/json_parts.h"
#include "io/gaps.h"
#include "io/text/headings.h"
#include "io/text/progress.h"

#include <glib.h>
#include <stdlib.h>

/* A batch grows past BATCH_VALUES rather than pass MOST_PASSES, which keeps the time linear. */
enum { BATCH_VALUES = 16 << 20, MOST_PASSES = 16 };

struct batch {
    uint32_t first, end; /* ids */
    size_t most_series;
    uint32_t *series; /* by id less `first`, then metric: which series of `values`, or NONE */
    uint64_t *values; /* by series, then rank */
    bool *measured;   /* by metric, then rank */
};

static void number_kind(struct json_export *export, bool in_tree, enum node_kind kind)
{
    const struct profile *profile = export->profile;
    bool one_rank = profile != profile_file_profile(export->source->file);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        bool fits = in_tree ? node_kind_in_tree(node->kind) : node->kind == kind;
        if (fits && (node->ranks_present || !one_rank)) {
            export->ids[i] = export->id_count;
            export->order[export->id_count++] = i;
        }
    }
}

static bool has_array(enum node_kind kind)
{
    return !kind_is(kind, KIND_IN_TREE | KIND_PART);
}

/* Their ids come last. */
static void number_paths(struct json_export *export)
{
    const struct profile *profile = export->profile;
    uint32_t listed = export->id_count;
    number_kind(export, false, NODE_CALL_PATH);
    export->next_paths = g_new(uint32_t, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        export->next_paths[i] = NONE;
    while (export->id_count > listed) {
        uint32_t path = export->order[--export->id_count], node = profile->nodes[path].parent;
        export->next_paths[path] = export->next_paths[node];
        export->next_paths[node] = path;
    }
}

void json_number_nodes(struct json_export *export)
{
    export->order = g_new(uint32_t, export->profile->node_count);
    export->ids = g_new(uint32_t, export->profile->node_count);
    for (uint32_t i = 0; i < export->profile->node_count; i++)
        export->ids[i] = NONE;
    number_kind(export, true, NODE_KIND_COUNT);
    for (enum node_kind kind = 0; kind < NODE_KIND_COUNT; kind++) {
        if (has_array(kind))
            number_kind(export, false, kind);
    }
    number_paths(export);
}

/* A metric is left out only where every rank has measured a zero. */
static bool is_listed(const struct profile *profile, uint32_t metric, uint32_t node)
{
    return profile->metrics[metric].ranks < profile->rank_count ||
           profile_spread(profile, metric, node).max > 0;
}

static size_t series_per_batch(const struct json_export *export)
{
    const struct profile *profile = export->profile;
    size_t count = 0;
    for (uint32_t id = 0; id < export->id_count; id++)
        for (uint32_t metric = 0; metric < profile->metric_count; metric++)
            count += is_listed(profile, metric, export->order[id]);
    return MAX(BATCH_VALUES / MAX(profile->rank_count, 1), count / MOST_PASSES) + 1;
}

static void batch_clear(struct batch *batch)
{
    g_free(batch->series);
    g_free(batch->values);
    g_free(batch->measured);
    *batch = (struct batch){.most_series = batch->most_series, .end = batch->end};
}

/* Moves on to the next ids. */
static enum status batch_plan(struct batch *batch, const struct json_export *export)
{
    const struct profile *profile = export->profile;
    GArray *series = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t count = 0;
    batch_clear(batch);
    batch->first = batch->end;
    for (; batch->end < export->id_count && count < batch->most_series; batch->end++) {
        for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
            uint32_t number =
                is_listed(profile, metric, export->order[batch->end]) ? count++ : NONE;
            g_array_append_val(series, number);
        }
    }
    batch->series = (uint32_t *)(void *)g_array_free(series, FALSE);
    batch->values = g_try_new0(uint64_t, (size_t)count * profile->rank_count + 1);
    batch->measured = g_try_new0(bool, (size_t)profile->metric_count * profile->rank_count + 1);
    return batch->values && batch->measured ? STATUS_OK : status_no_memory();
}

static void batch_take(struct batch *batch, const struct json_export *export,
                       const struct rank *rank, uint32_t index)
{
    size_t ranks = export->profile->rank_count, metrics = export->profile->metric_count;
    for (uint32_t metric = 0; rank->has_rows && metric < metrics; metric++)
        batch->measured[metric * ranks + index] =
            !export->profile->metrics[metric].optional ||
            (metric < rank->column_count && rank->columns[metric].measured);
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t id = export->ids[rank->rows[row].node];
        if (id < batch->first || id >= batch->end)
            continue;
        const uint32_t *series = &batch->series[(id - batch->first) * metrics];
        for (uint32_t metric = 0; metric < metrics; metric++) {
            if (series[metric] != NONE)
                batch->values[series[metric] * ranks + index] = rank_value(rank, metric, row);
        }
    }
}

static enum status batch_load_next(struct batch *batch, const struct json_export *export)
{
    struct rank rank = {0};
    enum status status = batch_plan(batch, export);
    for (uint32_t i = 0; !status && i < export->profile->rank_count; i++) {
        status = profile_file_read_rank(export->source->file, export->source->first_index + i,
                                        RANK_ROWS, &rank);
        if (!status)
            batch_take(batch, export, &rank, i);
    }
    rank_clear(&rank);
    return status;
}

void json_put_spread(struct json_writer *json, enum unit unit, struct spread spread, uint32_t ranks)
{
    static const char *const keys[] = {"sum",    "min",      "max",     "mean",
                                       "stddev", "min_rank", "max_rank"};
    if (!ranks) {
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            json_put_null(json, keys[i]);
        return;
    }
    double scale = unit == UNIT_NANOSECONDS ? 1e9 : 1;
    json_put_amount(json, "sum", unit, spread.sum);
    if (spread_has_range(spread)) {
        json_put_amount(json, "min", unit, spread.min);
        json_put_amount(json, "max", unit, spread.max);
    } else {
        json_put_null(json, "min");
        json_put_null(json, "max");
    }
    json_put_real(json, "mean", spread_mean(spread, ranks) / scale);
    json_put_real(json, "stddev", spread_known_deviation(spread, ranks) / scale);
    json_put_cell(json, "min_rank", cell_rank(spread.min_rank));
    json_put_cell(json, "max_rank", cell_rank(spread.max_rank));
}

static void put_node_metrics(struct json_export *export, const struct batch *batch, uint32_t id)
{
    struct json_writer *json = &export->json;
    const struct profile *profile = export->profile;
    size_t ranks = profile->rank_count;
    json_open(json, "metrics", '{');
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        uint32_t series = batch->series[(size_t)(id - batch->first) * profile->metric_count + i];
        if (series == NONE)
            continue;
        json_open(json, metric->name, '{');
        json_put_spread(json, metric->unit, profile_spread(profile, i, export->order[id]),
                        metric->ranks);
        json_open(json, "per_rank", '[');
        for (size_t rank = 0; rank < ranks; rank++) {
            if (batch->measured[i * ranks + rank])
                json_put_amount(json, NULL, metric->unit, batch->values[series * ranks + rank]);
            else
                json_put_null(json, NULL);
        }
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void put_inlined(struct json_writer *json, const struct inlined *first, uint32_t count)
{
    json_open(json, "inlined", '[');
    for (const struct inlined *inlined = first; inlined < first + count; inlined++) {
        json_open(json, NULL, '{');
        json_put_text(json, "function", inlined->function);
        json_put_text(json, "call_file", inlined->call_file);
        json_put_integer(json, "call_line", inlined->call_line);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_frame(struct json_writer *json, const struct profile *profile,
                      const struct site *site)
{
    json_put_text(json, "function", site->function);
    json_put_text(json, "file", site->file);
    json_put_integer(json, "line", site->line);
    json_put_text(json, "module", site->module == NONE ? "" : profile->modules[site->module].path);
    json_put_amount(json, "offset", UNIT_COUNT, site->offset);
    if (site->inlined_count)
        put_inlined(json, &profile->inlined[site->first_inlined], site->inlined_count);
}

static void put_callers(struct json_writer *json, const struct profile *profile, uint32_t first)
{
    json_open(json, "callers", '[');
    for (uint32_t frame = first; frame != NONE; frame = profile->sites[frame].caller) {
        json_open(json, NULL, '{');
        put_frame(json, profile, &profile->sites[frame]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_site(struct json_writer *json, const struct profile *profile, uint32_t index)
{
    const struct site *site = &profile->sites[index];
    json_open(json, "site", '{');
    put_frame(json, profile, site);
    put_callers(json, profile, site->caller);
    json_close(json, '}');
}

static void put_visit(struct json_writer *json, struct visits visits)
{
    json_open(json, "visit", '{');
    json_put_seconds(json, "mean", visits_mean(visits));
    json_put_amount(json, "min", UNIT_NANOSECONDS, visits.count ? visits.min : 0);
    json_put_amount(json, "max", UNIT_NANOSECONDS, visits.max);
    json_put_seconds(json, "stddev", visits_deviation(visits));
    json_close(json, '}');
}

static void put_sizes(struct json_writer *json, const uint64_t *sizes)
{
    json_open(json, "sizes", '[');
    for (int size = 0; size < SIZE_CLASSES; size++) {
        if (!sizes[size])
            continue;
        json_open(json, NULL, '{');
        json_put_integer(json, "min_bytes", (INT64_C(1) << size) / 2);
        if (size + 1 < SIZE_CLASSES)
            json_put_integer(json, "max_bytes", (INT64_C(1) << size) - 1);
        else
            json_put_null(json, "max_bytes");
        json_put_amount(json, "count", UNIT_COUNT, sizes[size]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* It has no values by rank, which SQL and pandas have. */
static void put_path(struct json_export *export, uint32_t index)
{
    struct json_writer *json = &export->json;
    const struct profile *profile = export->profile;
    const struct node *path = &profile->nodes[index];
    json_open_line(json, NULL, '{');
    json_put_node_id(export, "id", index);
    put_callers(json, profile, path->site);
    json_put_cell(json, "missing", cell_known_text(path->name));
    json_put_integer(json, "ranks_present", path->ranks_present);
    put_visit(json, profile_visits(profile, index));
    json_open(json, "metrics", '{');
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        if (!is_listed(profile, i, path->parent))
            continue;
        json_open(json, metric->name, '{');
        json_put_spread(json, metric->unit, profile_spread(profile, i, index), metric->ranks);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_close(json, '}');
}

static void put_paths(struct json_export *export, uint32_t node)
{
    json_open(&export->json, "call_paths", '[');
    for (uint32_t path = node; (path = export->next_paths[path]) != NONE;)
        put_path(export, path);
    json_close(&export->json, ']');
}

static void put_node(struct json_export *export, const struct batch *batch, uint32_t id)
{
    struct json_writer *json = &export->json;
    const struct node *node = &export->profile->nodes[export->order[id]];
    json_open_line(json, NULL, '{');
    json_put_integer(json, "id", id);
    json_put_node_id(export, "parent", node->parent);
    json_put_text(json, "kind", node_kind_name(node->kind));
    json_put_text(json, "name", node->name);
    if (node->classes)
        json_put_text(json, "classes", words_of_classes(node->classes));
    if (profile_maker_of(export->profile, node))
        json_put_text(json, "made_by", profile_maker_of(export->profile, node));
    if (node->kind == NODE_COMMUNICATOR)
        json_put_amount(json, "size", UNIT_COUNT, node->number);
    else if (node->kind == NODE_SYSTEM_CALL)
        json_put_text(json, "cause", block_cause_word(node->number));
    else if (!node_kind_in_tree(node->kind))
        json_put_amount(json, "number", UNIT_COUNT, node->number);
    if (node->kind == NODE_ITERATION_RANGE) {
        json_put_amount(json, "first", UNIT_COUNT, node->number);
        json_put_amount(json, "length", UNIT_COUNT, series_range_length(node->number));
    }
    json_put_integer(json, "ranks_present", node->ranks_present);
    if (node->site == NONE)
        json_put_null(json, "site");
    else
        put_site(json, export->profile, node->site);
    if (profile_is_imported(export->profile))
        json_put_null(json, "visit");
    else
        put_visit(json, profile_visits(export->profile, export->order[id]));
    if (node->sizes)
        put_sizes(json, node->sizes);
    put_node_metrics(export, batch, id);
    if (node->kind == NODE_MPI)
        put_paths(export, export->order[id]);
    json_close(json, '}');
}

/* The array of one kind of node, from `*id` on. NODE_KIND_COUNT stands for the tree. */
static enum status put_array(struct json_export *export, struct batch *batch, enum node_kind kind,
                             uint32_t *id)
{
    g_autofree char *key =
        g_strconcat(kind == NODE_KIND_COUNT ? "node" : node_kind_name(kind), "s", NULL);
    json_open_line(&export->json, key, '[');
    for (; *id < export->id_count && !ferror(export->json.out); ++*id) {
        enum node_kind own = export->profile->nodes[export->order[*id]].kind;
        if (kind != (node_kind_in_tree(own) ? NODE_KIND_COUNT : own))
            break;
        enum status status = *id == batch->end ? batch_load_next(batch, export) : STATUS_OK;
        if (status)
            return status;
        put_node(export, batch, *id);
        progress_show("Writing JSON", *id, export->id_count);
    }
    json_close(&export->json, ']');
    return STATUS_OK;
}

enum status json_put_nodes(struct json_export *export)
{
    struct batch batch = {.most_series = series_per_batch(export)};
    uint32_t id = 0;
    enum status status = put_array(export, &batch, NODE_KIND_COUNT, &id);
    for (enum node_kind kind = 0; !status && kind < NODE_KIND_COUNT; kind++) {
        if (has_array(kind))
            status = put_array(export, &batch, kind, &id);
    }
    progress_end();
    batch_clear(&batch);
    return status;
}
