/* The summary's table: the code and the calls that take the most time. Its rows add up to the run.
 * It makes no groups, which for a million names would take as much memory as the profile. */
#include "io/gaps.h"
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/views/measures.h"
#include "tools/viewer/views/summary_parts.h"

#include <math.h>

static const double least_share = 0.001, least_idle_share = 0.01, least_rest_share = 0.005;
static const double least_team_share = 0.1;

/* A narrower page has room for the waiting or the bytes, but not for both. */
enum { WIDTH_FOR_ALL = 96, WIDTH_OF_FIGURES = 42 };

struct columns {
    bool waiting, estimated, calls, bytes;
};

/* The code of one name, or the calls that have one label. Values are sums over ranks. */
struct spot {
    const char *label;
    bool is_mpi, is_nesting; /* the latter: other rows may lie inside it */
    double time;             /* of the main thread, less what is nested, so that the rows add up */
    double waiting, unknown; /* and the time of calls whose waiting is not known */
    uint128 calls, bytes[METRIC_BYTES_READ - METRIC_BYTES_SENT + 1];
};

struct survey {
    const struct call_tree *tree;
    const struct profile *rows;
    uint128 *own;    /* by row: see measure_own_in_run() */
    uint32_t *calls; /* by row of the tree's own: the recorded call or path that names it */
    GArray *spots;   /* of struct spot, the longest first */
    double unlisted; /* the time of code that is too short for a spot */
    GStringChunk *labels;
    const struct open_calls *open;
    int label_width; /* about what the table will leave */
};

/* A row, and the label of its spot if that is not just its name and site. */
struct member {
    const struct node *node;
    const char *label;
};

static int longest_first(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    return COMPARE(b->time, a->time);
}

static uint32_t site_of(const struct node *node)
{
    return kind_is(node->kind, KIND_CALL) ? node->site : NONE;
}

static int by_spot(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->node->kind != b->node->kind)
        return (int)a->node->kind - (int)b->node->kind;
    if (a->label || b->label)
        return g_strcmp0(a->label, b->label);
    if (site_of(a->node) != site_of(b->node))
        return COMPARE(site_of(a->node), site_of(b->node));
    return strcmp(a->node->name, b->node->name);
}

/* A sampled frame of MPI's would repeat the row of its call. */
static bool is_listed(const struct survey *survey, const struct node *node)
{
    if (kind_is(node->kind, KIND_DERIVED))
        return survey->own[node - survey->rows->nodes] > 0;
    return node->ranks_present && node_is_on_host(node) && !node_starts_mpi(node) &&
           !node_is_mpi_frame(survey->tree->recorded, node);
}

static uint32_t *find_calls(const struct call_tree *tree)
{
    uint32_t *calls = g_new0(uint32_t, tree->rows->node_count);
    for (uint32_t i = 0; i < tree->recorded->node_count; i++) {
        if (tree->row_of[i] != NONE)
            calls[tree->row_of[i]] = i;
        if (tree->before_of[i] != NONE)
            calls[tree->before_of[i]] = i;
    }
    return calls;
}

/* The innermost function that has a name, and the innermost of the user's own. */
static void label_samples(GString *label, const struct call_tree *tree, const struct node *frame)
{
    const struct tree_function *leaf = call_tree_function(tree, frame), *named = NULL;
    const char *own = NULL;
    for (const struct node *node = frame; node && !own;
         node = node->parent == NONE ? NULL : &tree->rows->nodes[node->parent]) {
        if (node->kind != NODE_FRAME) {
            own = kind_is(node->kind, KIND_SOURCE) ? node->name : NULL;
            continue;
        }
        const struct tree_function *function = call_tree_function(tree, node);
        if (function->is_own && function->has_symbol)
            own = node->name;
        else if (function->has_symbol && !named)
            named = function;
    }
    if (leaf->has_symbol || leaf->is_own || leaf->module == NONE)
        g_string_append(label, leaf->name);
    else if (named && named->module == leaf->module)
        g_string_append_printf(label, "inside %s", named->name);
    else
        g_string_append_printf(label, "inside %s",
                               basename(tree->recorded->modules[leaf->module].path));
    if (own && !leaf->is_own)
        g_string_append_printf(label, ", from %s", own);
    g_string_append(label, " [sample]");
}

static void label_to_fit(GString *label, const struct survey *survey, uint32_t call)
{
    const struct profile *profile = survey->tree->recorded;
    size_t start = label->len;
    label_node(label, profile, call);
    if (label->len > (size_t)survey->label_width)
        label_call_briefly(g_string_truncate(label, start), profile, &profile->nodes[call]);
}

static struct member member_of(const struct survey *survey, const struct node *node, GString *label)
{
    const struct call_tree *tree = survey->tree;
    if (!tree->rows || !(kind_is(node->kind, KIND_DERIVED) || node->kind == NODE_MPI))
        return (struct member){node, NULL};
    g_string_assign(label, node->kind == NODE_CODE_BEFORE ? "code before " : "");
    if (node->kind == NODE_FRAME)
        label_samples(label, tree, node);
    else
        label_to_fit(label, survey, survey->calls[node - survey->rows->nodes]);
    return (struct member){node, g_string_chunk_insert_const(survey->labels, label->str)};
}

static void add_node(struct spot *spot, const struct survey *survey, const struct node *node)
{
    const struct profile *rows = survey->rows;
    uint32_t index = (uint32_t)(node - rows->nodes);
    spot->time += (double)survey->own[index];
    double waiting = node->kind == NODE_MPI ? measure_waiting(rows, index) : 0;
    if (isnan(waiting))
        spot->unknown += (double)survey->own[index];
    else
        spot->waiting += waiting;
    spot->calls += profile_spread(rows, METRIC_CALLS, index).sum;
    for (uint32_t i = 0; i < COUNT_OF(spot->bytes); i++)
        spot->bytes[i] += profile_spread(rows, METRIC_BYTES_SENT + i, index).sum;
}

static void add_spot(struct survey *survey, struct spot spot, struct member member)
{
    struct node identity = *member.node;
    if (spot.time < least_share * measure_whole_run(survey->rows) &&
        !kind_is(identity.kind, KIND_CALL)) {
        survey->unlisted += spot.time;
        return;
    }
    identity.site = site_of(&identity);
    g_autoptr(GString) label = g_string_new(member.label);
    if (!member.label)
        label_row(label, survey->tree->recorded, &identity);
    spot.label = g_string_chunk_insert_const(survey->labels, label->str);
    spot.is_mpi = identity.kind == NODE_MPI;
    spot.is_nesting = !kind_is(identity.kind, KIND_CALL) && identity.kind != NODE_CODE_BEFORE;
    g_array_append_val(survey->spots, spot);
}

static void add_nodes(struct survey *survey)
{
    const struct profile *rows = survey->rows;
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct member));
    g_autoptr(GString) label = g_string_new(NULL);
    for (const struct node *node = rows->nodes; node < rows->nodes + rows->node_count; node++)
        if (is_listed(survey, node))
            g_array_append_vals(list, (struct member[]){member_of(survey, node, label)}, 1);
    g_array_sort(list, by_spot);
    const struct member *members = (const void *)list->data;
    for (unsigned first = 0, end = 0; first < list->len; first = end) {
        struct spot spot = {0};
        while (end < list->len && by_spot(&members[first], &members[end]) == 0)
            add_node(&spot, survey, members[end++].node);
        add_spot(survey, spot, members[first]);
    }
}

static void add_remainder(struct survey *survey, const char *words, double time, double least)
{
    g_autofree char *label = g_strdup_printf("(%s)", words);
    struct spot spot = {.label = g_string_chunk_insert(survey->labels, label), .time = time};
    if (time > least * measure_whole_run(survey->rows))
        g_array_append_val(survey->spots, spot);
    else
        survey->unlisted += time;
}

/* Takes that time from the regions around those calls, or else from `rest`. */
static void add_open_calls(struct survey *survey, double *rest)
{
    const struct call_tree *tree = survey->tree;
    double sum = 0;
    for (uint32_t i = 0; survey->open->by_node && i < tree->recorded->node_count; i++) {
        uint32_t row = tree->recorded->nodes[i].parent;
        row = row != NONE && tree->rows ? tree->row_of[row] : row;
        double time =
            fmin(survey->open->by_node[i], row == NONE ? *rest : (double)survey->own[row]);
        if (row == NONE)
            *rest -= time;
        else
            survey->own[row] -= MIN((uint128)time, survey->own[row]);
        sum += time;
    }
    add_remainder(survey, OPEN_CALLS_LABEL, sum, least_share);
}

static bool has_only_calls(const struct survey *survey)
{
    for (uint32_t i = 0; i < survey->rows->node_count; i++) {
        const struct node *node = &survey->rows->nodes[i];
        if (survey->own[i] && node_is_on_host(node) && node->kind != NODE_MPI &&
            node->kind != NODE_CODE_BEFORE)
            return false;
    }
    return true;
}

static double team_time(const struct profile *profile, uint32_t node)
{
    bool is_team = profile->nodes[node].kind == NODE_TEAM;
    return is_team ? (double)profile_role_spread(profile, ROLE_PARALLEL_TIME, node).sum : 0;
}

/* libgomp's parallel regions lie beside the tree. Where nothing else divides the time outside MPI,
 * they do, in the place of the code before each call. Returns whether they did. */
static bool add_teams(struct survey *survey, double *rest)
{
    const struct profile *profile = survey->tree->recorded;
    double sum = 0;
    for (uint32_t i = 0; i < profile->node_count; i++)
        sum += team_time(profile, i);
    if (sum <= least_team_share * measure_whole_run(profile) || !has_only_calls(survey))
        return false;
    for (uint32_t i = 0; i < survey->rows->node_count; i++) {
        if (survey->rows->nodes[i].kind == NODE_CODE_BEFORE) {
            *rest += (double)survey->own[i];
            survey->own[i] = 0;
        }
    }
    *rest = fmax(*rest - sum, 0);
    g_autoptr(GString) label = g_string_new(NULL);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (team_time(profile, i) == 0)
            continue;
        label_node(g_string_truncate(label, 0), profile, i);
        add_spot(survey,
                 (struct spot){.time = team_time(profile, i),
                               .calls = profile_spread(profile, METRIC_CALLS, i).sum},
                 (struct member){&profile->nodes[i], label->str});
    }
    return true;
}

static void list_spots(struct survey *survey)
{
    const struct profile *rows = survey->rows;
    double rest, *in_run = measure_in_run(rows);
    survey->own = measure_own_in_run(rows, in_run, &rest);
    g_free(in_run);
    survey->calls = survey->tree->rows ? find_calls(survey->tree) : NULL;
    add_open_calls(survey, &rest);
    bool has_teams = add_teams(survey, &rest);
    add_nodes(survey);
    g_free(survey->own);
    g_free(survey->calls);
    for (uint32_t i = 0; i < rows->node_count; i++)
        if (kind_is(rows->nodes[i].kind, KIND_SAMPLED))
            rest = 0; /* samples say where it went */
    add_remainder(survey,
                  survey->tree->has_samples                     ? measure_rest_label(survey->tree)
                  : profile_is_imported(survey->tree->recorded) ? "outside all regions"
                  : has_teams ? "serial code: pmpiprof --sample shows which"
                              : "other code: pmpiprof --sample shows which",
                  rest, least_share);
    add_remainder(survey, measure_idle_label(rows), measure_idle(rows), least_idle_share);
    g_array_sort(survey->spots, longest_first);
}

/* Leaves at most `rows` spots, of which the last stands for all that are left out. */
static void cut_spots(struct survey *survey, unsigned rows)
{
    GArray *spots = survey->spots;
    double rest = survey->unlisted;
    for (unsigned i = rows; i < spots->len; i++)
        rest += g_array_index(spots, struct spot, i).time;
    g_array_set_size(spots, MIN(spots->len, rows));
    if (rest < least_rest_share * measure_whole_run(survey->rows) || rows < 2)
        return;
    if (spots->len == rows) {
        rest += g_array_index(spots, struct spot, rows - 1).time;
        g_array_set_size(spots, rows - 1);
    }
    g_array_append_vals(spots,
                        &(struct spot){.label = "(the rest, in smaller pieces)", .time = rest}, 1);
}

static struct figure waiting_of(const struct profile *profile, const struct spot *spot,
                                bool estimated)
{
    if (!spot->is_mpi)
        return (struct figure){""};
    uint32_t ranks = profile->metrics[profile_find_role(profile, ROLE_WAIT_TIME)].ranks;
    double waiting = spot->unknown > spot->time / 2 ? NAN : spot->waiting / ranks;
    return measure_marked(units_time(waiting), estimated);
}

static struct columns choose_columns(const struct profile *profile, bool has_estimates,
                                     const struct page *page)
{
    uint32_t metric = profile_find_role(profile, ROLE_WAIT_TIME);
    bool waiting = profile_measured(profile, metric) && profile->job_size > 1;
    bool calls = profile->metrics[METRIC_CALLS].ranks;
    bool has_room = !waiting || !page->width || page->width >= WIDTH_FOR_ALL;
    return (struct columns){.waiting = waiting,
                            .estimated = has_estimates,
                            .calls = calls,
                            .bytes =
                                calls && has_room && profile->metrics[METRIC_BYTES_SENT].ranks};
}

static void add_row(struct table *table, const struct profile *profile, const struct spot *spot,
                    struct columns columns)
{
    uint128 bytes = 0;
    for (size_t i = 0; i < COUNT_OF(spot->bytes); i++)
        bytes = MAX(bytes, spot->bytes[i]);
    table_add(table, units_percent(spot->time, measure_whole_run(profile)).text);
    table_add(table, units_time(spot->time / profile->rank_count).text);
    if (columns.waiting)
        table_add(table, waiting_of(profile, spot, columns.estimated).text);
    if (columns.calls)
        table_add(table, spot->calls ? units_count(spot->calls).text : "");
    if (columns.bytes)
        table_add(table, bytes ? units_bytes((double)bytes).text : "");
    table_add(table, spot->label);
}

static void print_spots(const struct profile *profile, const GArray *spots, bool has_estimates,
                        const struct page *page)
{
    bool any_code = false;
    const struct columns columns = choose_columns(profile, has_estimates, page);
    struct table *table = table_create();
    table_add_column(table, "% run", TABLE_NUMBER);
    table_add_column(table, "Time", TABLE_NUMBER);
    if (columns.waiting)
        table_add_optional_column(table, "Waiting", TABLE_NUMBER, 1);
    if (columns.calls)
        table_add_optional_column(table, "Calls", TABLE_NUMBER, 1);
    if (columns.bytes)
        table_add_optional_column(table, "Bytes", TABLE_NUMBER, 2);
    table_add_column(table, "Where", TABLE_TEXT);
    for (unsigned i = 0; i < spots->len; i++) {
        const struct spot *spot = &g_array_index(spots, struct spot, i);
        any_code |= spot->is_nesting;
        add_row(table, profile, spot, columns);
    }
    table_print(table, page);
    table_destroy(table);
    const char *totals = columns.bytes ? " Calls and bytes are totals." : " Calls are totals.";
    page_note(page, "Time is the mean per rank%s.%s%s", any_code ? ", less what is nested" : "",
              columns.calls ? totals : "",
              columns.waiting && columns.estimated ? " ~: estimate." : "");
}

enum status summary_print_hot_spots(const struct profile *profile, const struct open_calls *open,
                                    unsigned rows, bool has_estimates, const struct page *page)
{
    struct call_tree tree = {.recorded = profile};
    g_autoptr(GArray) spots = g_array_new(FALSE, FALSE, sizeof(struct spot));
    g_autoptr(GStringChunk) labels = g_string_chunk_new(4096);
    enum status status =
        summary_has_call_tree(profile) ? call_tree_make(&tree, profile) : STATUS_OK;
    struct survey survey = {.tree = &tree,
                            .rows = call_tree_rows(&tree),
                            .spots = spots,
                            .labels = labels,
                            .open = open,
                            .label_width =
                                page->width ? MAX(page->width - WIDTH_OF_FIGURES, 0) : INT_MAX};
    if (!status) {
        list_spots(&survey);
        cut_spots(&survey, rows);
    }
    if (!status && spots->len)
        print_spots(profile, spots, has_estimates, page);
    else if (!status)
        page_line(page, "Nothing was recorded between MPI_Init and MPI_Finalize.");
    call_tree_clear(&tree);
    return status;
}
