/* The tree and the flat tables, cut to their heaviest nodes, and the sizes of messages. */
#include "io/gaps.h"
#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/groups.h"
#include "tools/analysis/ratios.h"
#include "tools/analysis/tree.h"
#include "tools/html/values.h"
#include "tools/viewer/views/measures.h"

#include <math.h>
#include <string.h>

enum { MOST_NODES = 20000, MOST_SPREADS = 120000, MOST_SITES = 200, BRIEF_WIDTH = 60 };

static uint32_t row_of(const struct sketch *sketch, uint32_t node)
{
    return sketch->tree.rows ? sketch->tree.row_of[node] : node;
}

static uint32_t before_of(const struct sketch *sketch, uint32_t node)
{
    return sketch->tree.rows ? sketch->tree.before_of[node] : NONE;
}

/* No node is lighter than one below it, so the heaviest nodes always form a tree. */
static double *weigh_nodes(const struct sketch *sketch, const struct analysis *analysis)
{
    const struct profile *profile = sketch->rows;
    double *weights = g_new0(double, profile->node_count);
    for (size_t i = 0; i < analysis->count; i++) {
        uint32_t node = html_node_of(sketch, &analysis->findings[i]);
        if (node != NONE && row_of(sketch, node) != NONE)
            weights[row_of(sketch, node)] = INFINITY;
        if (node != NONE && before_of(sketch, node) != NONE)
            weights[before_of(sketch, node)] = INFINITY;
    }
    for (uint32_t i = profile->node_count; i-- > 0;) {
        uint32_t metric = measure_shown(profile, METRIC_TIME, profile->nodes[i].kind);
        double time = metric == NONE ? 0 : (double)profile_spread(profile, metric, i).sum;
        uint32_t parent = profile->nodes[i].parent;
        weights[i] = MAX(weights[i], time);
        if (parent != NONE)
            weights[parent] = MAX(weights[parent], weights[i]);
    }
    return weights;
}

static int heaviest_first(const void *left, const void *right, void *weights)
{
    const double *weight = weights;
    return COMPARE(weight[*(const uint32_t *)right], weight[*(const uint32_t *)left]);
}

/* The numbers from 0 up to `count`. Equals stay in their order. */
static uint32_t *order_by_weight(double *weights, uint32_t count)
{
    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), count);
    for (uint32_t i = 0; i < count; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, heaviest_first, weights);
    return (uint32_t *)(void *)g_array_free(order, FALSE);
}

static uint32_t id_of(const struct sketch *sketch, uint32_t row)
{
    return row == NONE ? NONE : sketch->ids[row];
}

/* The code before a call that is split is that before its path with the most. */
static void find_targets(const struct sketch *sketch)
{
    const struct profile *profile = sketch->profile;
    uint32_t *nodes = sketch->targets->nodes = g_new(uint32_t, profile->node_count);
    uint32_t *befores = sketch->targets->befores = g_new(uint32_t, profile->node_count);
    for (uint32_t node = 0; node < profile->node_count; node++) {
        nodes[node] = id_of(sketch, row_of(sketch, node));
        befores[node] = id_of(sketch, before_of(sketch, node));
        /* Heavier rows have lower ids, and a path comes after its call. */
        uint32_t call = node_part_of(&profile->nodes[node]);
        if (call != NONE)
            befores[call] = MIN(befores[call], befores[node]);
    }
}

void html_choose_nodes(struct sketch *sketch, const struct analysis *analysis)
{
    const struct profile *profile = sketch->rows;
    g_autofree double *weights = weigh_nodes(sketch, analysis);
    sketch->order = order_by_weight(weights, profile->node_count);
    sketch->ids = g_new0(uint32_t, profile->node_count);
    uint32_t spreads = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t node = sketch->order[i];
        sketch->ids[node] = NONE;
        if (kind_is(profile->nodes[node].kind, KIND_DETAIL) ||
            sketch->id_count >= MOST_NODES / sketch->sharers ||
            spreads >= MOST_SPREADS / sketch->sharers)
            continue;
        for (uint32_t metric = 0; metric < profile->metric_count; metric++)
            spreads += profile_spread(profile, metric, node).max > 0;
        sketch->ids[node] = sketch->id_count;
        sketch->order[sketch->id_count++] = node;
    }
    find_targets(sketch);
}

static void put_label(const struct sketch *sketch, const GString *label)
{
    html_put_text(sketch->json, "label", label->str);
    g_autofree char *safe = text_safe(label->str), *brief = text_shorten(safe, BRIEF_WIDTH);
    if (strcmp(brief, safe) != 0)
        json_put_text(sketch->json, "brief", brief);
}

/* From class 0 to the last one that has messages. */
static void put_classes(struct json_writer *json, const char *key, const uint64_t *sizes)
{
    int count = SIZE_CLASSES;
    while (count > 0 && !sizes[count - 1])
        count--;
    json_open(json, key, '[');
    for (int size = 0; size < count; size++)
        html_put_whole(json, NULL, sizes[size]);
    json_close(json, ']');
}

static void put_range(struct json_writer *json, struct spread spread, uint32_t ranks)
{
    html_put_whole(json, NULL, spread.min);
    html_put_whole(json, NULL, spread.max);
    json_put_cell(json, NULL, cell_rank(spread.min_rank));
    json_put_cell(json, NULL, cell_rank(spread.max_rank));
    json_put_real(json, NULL,
                  round(spread_known_deviation(spread, ranks) * 16) / 16); /* few digits */
}

/* A spread of which only the sum is known ends there. */
static void put_spreads(const struct values *values, uint32_t id)
{
    const struct profile *profile = values->sketch->rows;
    struct json_writer *json = values->sketch->json;
    json_open(json, "spreads", '[');
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        struct spread spread = profile_spread(profile, metric, values->sketch->order[id]);
        if (!spread.max)
            continue;
        json_open(json, NULL, '[');
        json_put_integer(json, NULL, metric);
        html_put_whole(json, NULL, spread.sum);
        if (spread_has_range(spread) &&
            call_tree_knows_spread(&values->sketch->tree, metric, values->sketch->order[id]))
            put_range(json, spread, profile->metrics[metric].ranks);
        values_put(values, id, metric);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void put_ratio_headings(struct json_writer *json, const struct profile *profile)
{
    json_open(json, "ratios", '[');
    for (const struct ratio *ratio = ratios; ratio < ratios + ratio_count; ratio++) {
        if (!ratio_is_measured(ratio, profile))
            continue;
        json_open(json, NULL, '{');
        json_put_text(json, "heading", ratio->heading);
        json_put_text(json, "meaning", ratio->meaning);
        json_put_bool(json, "is_share", ratio->is_share);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_ratios(struct json_writer *json, const struct profile *profile, uint32_t node)
{
    json_open(json, "ratios", '[');
    for (const struct ratio *ratio = ratios; ratio < ratios + ratio_count; ratio++) {
        if (ratio_is_measured(ratio, profile))
            json_put_real(json, NULL, ratio_at(ratio, profile, node));
    }
    json_close(json, ']');
}

/* What a row that has no time shows in its place: its namesake, or the first metric that it has. */
static uint32_t stand_in(const struct profile *profile, uint32_t node)
{
    if (profile->nodes[node].kind == NODE_COUNTER)
        return profile_find_metric(profile, profile->nodes[node].name);
    for (uint32_t metric = BUILT_IN_METRICS; metric < profile->metric_count; metric++)
        if (profile_spread(profile, metric, node).max)
            return metric;
    return NONE;
}

/* `link` is what stands for it in a chain. */
static void put_function(const struct sketch *sketch, const struct node *frame)
{
    const struct tree_function *function = call_tree_function(&sketch->tree, frame);
    g_autoptr(GString) link = g_string_new(NULL);
    call_tree_label_function(&sketch->tree, frame, link);
    html_put_text(sketch->json, "link",
                  function->has_symbol || frame->site != NONE ? link->str : "...");
    json_put_bool(sketch->json, "own_code", function->is_own);
}

static void put_node(const struct values *values, uint32_t id, const double *in_run,
                     const uint128 *own)
{
    const struct sketch *sketch = values->sketch;
    struct json_writer *json = sketch->json;
    uint32_t index = sketch->order[id];
    const struct node *node = &sketch->rows->nodes[index];
    json_open_line(json, NULL, '{');
    json_put_cell(json, "parent",
                  cell_index(node->parent == NONE ? NONE : sketch->ids[node->parent]));
    json_put_integer(json, "kind", node->kind);
    if (!measure_has_time(node->kind))
        json_put_cell(json, "stand_in", cell_index(stand_in(sketch->rows, index)));
    if (node_is_mpi_frame(sketch->profile, node))
        json_put_bool(json, "in_mpi", true);
    g_autoptr(GString) label = g_string_new(NULL);
    call_tree_label(&sketch->tree, index, label);
    put_label(sketch, label);
    if (sketch->sharers > 1 && strcmp(label->str, node->name) != 0)
        html_put_text(json, "name", node->name); /* to find it in the other profiles */
    if (node->kind == NODE_FRAME)
        put_function(sketch, node);
    if (call_tree_knows_spread(&sketch->tree, METRIC_TIME, index))
        json_put_integer(json, "ranks", node->ranks_present);
    json_put_real(json, "in_run", in_run[index]);
    json_put_real(json, "own", (double)own[index]);
    const struct visits visits = profile_visits(sketch->rows, index);
    if (visits.count && measure_has_time(node->kind)) {
        json_open(json, "visit", '[');
        html_put_whole(json, NULL, visits.min);
        json_put_real(json, NULL, round(visits_mean(visits)));
        html_put_whole(json, NULL, visits.max);
        json_close(json, ']');
    }
    if (node->sizes)
        put_classes(json, "sizes", node->sizes);
    put_ratios(json, sketch->rows, index);
    put_spreads(values, id);
    json_close(json, '}');
}

static void put_nodes(const struct values *values)
{
    const struct sketch *sketch = values->sketch;
    const struct profile *profile = sketch->rows;
    struct json_writer *json = sketch->json;
    double outside;
    g_autofree double *in_run = measure_in_run(profile);
    g_autofree uint128 *own = measure_own_in_run(profile, in_run, &outside);
    uint32_t listed = 0;
    for (uint32_t i = 0; i < profile->node_count; i++)
        listed += !kind_is(profile->nodes[i].kind, KIND_DETAIL);
    json_put_integer(json, "nodes_left_out", listed - sketch->id_count);
    json_put_integer(json, "exact_nodes", values->exact_ids);
    json_put_integer(json, "ranks_per_bin", values->ranks_per_bin);
    json_put_real(json, "outside", outside);
    json_put_text(json, "outside_label", measure_rest_label(&sketch->tree));
    json_put_real(json, "whole", measure_whole_run(profile));
    json_put_real(json, "idle", measure_idle(profile));
    json_put_text(json, "idle_label", measure_idle_label(profile));
    put_ratio_headings(json, profile);
    json_open(json, "nodes", '[');
    for (uint32_t id = 0; id < sketch->id_count; id++)
        put_node(values, id, in_run, own);
    json_close(json, ']');
}

enum status html_put_nodes(struct sketch *sketch)
{
    struct values values;
    enum status status = values_read(&values, sketch);
    if (!status)
        put_nodes(&values);
    values_clear(&values);
    return status;
}

static void put_sites(const struct sketch *sketch, const struct profile *sites)
{
    struct json_writer *json = sketch->json;
    g_autofree double *messages = g_new0(double, sites->node_count);
    uint64_t all[SIZE_CLASSES] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < sites->node_count; i++) {
        for (int size = 0; sites->nodes[i].sizes && size < SIZE_CLASSES; size++) {
            messages[i] += (double)sites->nodes[i].sizes[size];
            all[size] += sites->nodes[i].sizes[size];
        }
        count += messages[i] > 0;
    }
    g_autofree uint32_t *order = order_by_weight(messages, sites->node_count);
    json_open(json, "size_classes", '[');
    for (int size = 0; size < SIZE_CLASSES; size++)
        json_put_text(json, NULL, units_size_class(size).text);
    json_close(json, ']');
    put_classes(json, "sizes", all);
    json_put_integer(json, "sites_left_out", count - MIN(count, MOST_SITES));
    json_open(json, "sites", '[');
    for (uint32_t i = 0; i < MIN(count, MOST_SITES); i++) {
        json_open_line(json, NULL, '{');
        g_autoptr(GString) label = g_string_new(NULL);
        label_group(label, sketch->profile, &sites->nodes[order[i]]);
        put_label(sketch, label);
        put_classes(json, "sizes", sites->nodes[order[i]].sizes);
        json_close(json, '}');
    }
    json_close(json, ']');
}

enum status html_put_sizes(struct sketch *sketch)
{
    struct groups groups;
    enum status status = groups_make(&groups, sketch->profile, GROUP_BY_SITE);
    if (!status)
        put_sites(sketch, groups.profile);
    groups_clear(&groups);
    return status;
}
