/* What is said of a profile as a whole. */
#include "io/export/json.h"
#include "io/export/own_values.h"
#include "io/gaps.h"
#include "io/text/labels.h"
#include "tools/html/parts.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/measures.h"
#include "tools/viewer/views/summary_parts.h"

enum { MOST_FACTS = 2000 };

/* What the summary's JSON does not say of each finding. */
static void put_links(const struct sketch *sketch, const struct analysis *analysis)
{
    struct json_writer *json = sketch->json;
    json_open(json, "links", '[');
    for (size_t i = 0; i < analysis->count; i++) {
        const struct finding *finding = &analysis->findings[i];
        uint32_t node = html_node_of(sketch, finding);
        uint32_t id = node == NONE ? NONE : sketch->targets->nodes[node];
        uint32_t before = node == NONE || !finding->before ? NONE : sketch->targets->befores[node];
        json_open(json, NULL, '{');
        json_put_text(json, "title", finding->kind->title);
        json_put_text(json, "bound", finding_gain_words(finding));
        json_put_cell(json, "node", cell_index(before == NONE ? id : before));
        json_put_bool(json, "before", finding->before && before == NONE);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_put_text(json, "verdict", analysis->verdict ? analysis->verdict : "");
}

static enum status put_unfinished(const struct sketch *sketch)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return status_no_memory();
    enum status status = caveats_print_unfinished(sketch->source.file, &(struct page){.out = out});
    if (fclose(out) != 0)
        status = status_no_memory();
    if (!status)
        json_put_text(sketch->json, "unfinished", text);
    return status;
}

static void put_facts(struct json_writer *json, const struct profile *profile)
{
    uint32_t programs = 0;
    json_open(json, "facts", '[');
    for (uint32_t i = 0; i < profile->fact_count; i++) {
        const struct fact *fact = &profile->facts[i];
        if (fact->scope == FACT_PROGRAM && ++programs > MOST_FACTS)
            continue;
        g_autofree char *text = fact_as_text(fact);
        json_open_line(json, NULL, '{');
        json_put_text(json, "scope", fact_scope_words[fact->scope]);
        html_put_text(json, "key", fact->key);
        html_put_text(json, "text", text);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_put_integer(json, "facts_left_out", programs - MIN(programs, MOST_FACTS));
}

/* Pairs of a node's id and its value without its children. Zeros are left out. */
static void put_own_values(const struct sketch *sketch, uint32_t metric)
{
    g_autofree uint128 *own = own_values(sketch->rows, metric);
    json_open(sketch->json, "own", '[');
    for (uint32_t id = 0; id < sketch->id_count; id++) {
        if (!own[sketch->order[id]])
            continue;
        json_open(sketch->json, NULL, '[');
        json_put_integer(sketch->json, NULL, id);
        html_put_whole(sketch->json, NULL, own[sketch->order[id]]);
        json_close(sketch->json, ']');
    }
    json_close(sketch->json, ']');
}

static void put_metrics(const struct sketch *sketch)
{
    struct json_writer *json = sketch->json;
    json_open(json, "metrics", '[');
    for (uint32_t i = 0; i < sketch->profile->metric_count; i++) {
        const struct metric *metric = &sketch->profile->metrics[i];
        json_open_line(json, NULL, '{');
        html_put_text(json, "name", metric->name);
        json_put_text(json, "role", metric_roles[metric->role].name);
        json_put_text(json, "help", metric_roles[metric->role].help);
        json_put_text(json, "unit", unit_words[metric->unit]);
        json_put_bool(json, "is_peak", metric->rule == RULE_PEAK);
        json_put_bool(json, "is_inferred", measure_is_inferred(metric));
        json_put_integer(json, "ranks", metric->ranks);
        if (metric_includes_children(metric))
            put_own_values(sketch, i);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_kinds(struct json_writer *json, const struct profile *profile)
{
    json_open(json, "kinds", '[');
    for (enum node_kind kind = 0; kind < NODE_KIND_COUNT; kind++) {
        json_open_line(json, NULL, '{');
        json_put_text(json, "name", node_kind_name(kind));
        json_put_bool(json, "mpi", kind == NODE_MPI);
        json_put_bool(json, "in_tree", kind_is(kind, KIND_IN_TREE));
        json_put_bool(json, "call", kind_is(kind, KIND_CALL));
        json_put_bool(json, "sampled", kind_is(kind, KIND_SAMPLED));
        json_put_bool(json, "derived", kind_is(kind, KIND_DERIVED));
        json_put_bool(json, "own_clock", kind_is(kind, KIND_OWN_CLOCK));
        json_put_bool(json, "source", kind_is(kind, KIND_SOURCE));
        json_put_bool(json, "parallel", kind_is(kind, KIND_PARALLEL));
        json_open(json, "shown", '[');
        for (uint32_t metric = 0; metric < profile->metric_count; metric++)
            json_put_cell(json, NULL, cell_index(measure_shown(profile, metric, kind)));
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_totals(struct json_writer *json, const struct profile *profile)
{
    json_open(json, "totals", '[');
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        json_open(json, NULL, '{');
        json_put_text(json, "name", total_name(total));
        json_put_text(json, "unit", unit_words[total_unit(total)]);
        if (profile_lacks(profile, total_name(total)))
            json_put_null(json, "sum");
        else
            html_put_whole(json, "sum", profile->totals[total].sum);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static enum status put_sketch(struct sketch *sketch, const struct analysis *analysis)
{
    struct json_writer *json = sketch->json;
    json_open(json, NULL, '{');
    html_put_text(json, "name", sketch->source.name);
    json_put_integer(json, "job_size", sketch->profile->job_size);
    json_put_bool(json, "imported", profile_is_imported(sketch->profile));
    json_put_bool(json, "only_statistics", profile_lacks(sketch->profile, GAP_RANKS));
    json_put_bool(json, "run_is_bound", !spread_has_range(sketch->profile->totals[TOTAL_RUN]));
    summary_put_verdict(json, sketch->source.file, analysis, sketch->source.name);
    put_links(sketch, analysis);
    json_put_warnings(json, sketch->profile);
    put_facts(json, sketch->profile);
    put_metrics(sketch);
    put_kinds(json, sketch->profile);
    put_totals(json, sketch->profile);
    enum status status = put_unfinished(sketch);
    if (!status)
        status = html_put_ranks(sketch);
    if (!status)
        status = html_put_history(sketch);
    if (!status)
        status = html_put_sizes(sketch);
    if (!status)
        status = html_put_waiting(sketch);
    if (!status)
        status = html_put_printed(sketch, analysis);
    if (!status)
        status = html_put_nodes(sketch);
    json_close(json, '}');
    return status;
}

enum status html_put_run(struct json_writer *json, const struct export_request *request,
                         size_t index, struct targets *targets)
{
    struct profile_file *file = request->files[index];
    struct sketch sketch = {.json = json,
                            .profile = profile_file_profile(file),
                            .tree.recorded = profile_file_profile(file),
                            .sharers = (uint32_t)request->count,
                            .targets = targets};
    struct analysis analysis;
    enum status status = analysis_make(&analysis, file);
    if (!status)
        status = source_open(&sketch.source, file, request->names[index], ALL_RANKS);
    if (!status && !request->recorded)
        status = call_tree_make(&sketch.tree, sketch.profile);
    if (!status)
        status = call_tree_measure_spreads(&sketch.tree, file);
    sketch.rows = call_tree_rows(&sketch.tree);
    if (!status) {
        html_choose_nodes(&sketch, &analysis);
        status = put_sketch(&sketch, &analysis);
    }
    g_free(sketch.order);
    g_free(sketch.ids);
    call_tree_clear(&sketch.tree);
    source_close(&sketch.source);
    analysis_clear(&analysis);
    return status;
}
