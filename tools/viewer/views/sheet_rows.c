#include "tools/viewer/views/sheet_rows.h"

#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/throttled.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/views/measures.h"

#include <math.h>
#include <string.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

struct choice {
    struct sheet *sheet;
    bool *wanted; /* by node: it passes the filters and the depth */
    bool *shown;
    double *weights; /* by node: what it is sorted by */
    bool *joined;    /* by node: it shares the line of its only shown child */
};

static char *as_compared(const char *bytes)
{
    g_autofree char *safe = text_safe(bytes);
    return g_utf8_casefold(safe, -1);
}

bool listing_matches(const char *label, const char *filter)
{
    g_autofree char *bare = g_strstrip(g_strdup(filter));
    g_autofree char *text = as_compared(label), *part = as_compared(bare);
    return strstr(text, part) != NULL;
}

bool listing_passes(const char *label, char *const *filters)
{
    for (char *const *filter = filters; filter && *filter; filter++)
        if (listing_matches(label, *filter))
            return true;
    return !filters || !*filters;
}

static bool is_row(const struct sheet *sheet, const struct node *node)
{
    if (!node->ranks_present)
        return false;
    uint32_t counter = sheet->listing.counter, index = (uint32_t)(node - sheet->rows->nodes);
    if (counter && !profile_spread(sheet->rows, counter, index).max)
        return false;
    if (sheet->listing.shape == SHAPE_OUTSIDE_TREE)
        return node->kind == sheet->listing.kind;
    return sheet->listing.shape == SHAPE_FILES ? node_is_file_call(node)
                                               : node_kind_in_tree(node->kind);
}

static bool passes_filters(const struct sheet *sheet, uint32_t node)
{
    char **filters = sheet->options->filters;
    if (!filters)
        return true;
    g_autoptr(GString) label = g_string_new(NULL);
    sheet_label(sheet, node, label);
    return listing_passes(label->str, filters);
}

/* A match brings the path that leads to it, and all below it. */
static void mark_wanted(struct choice *choice)
{
    const struct sheet *sheet = choice->sheet;
    const struct profile *rows = sheet->rows;
    for (uint32_t i = 0; i < rows->node_count; i++) {
        uint32_t parent = rows->nodes[i].parent;
        choice->wanted[i] =
            is_row(sheet, &rows->nodes[i]) &&
            ((parent != NONE && choice->wanted[parent]) || passes_filters(sheet, i));
    }
    profile_mark_ancestors(rows, choice->wanted);
}

/* A chain is one level. */
static void limit_depth(struct choice *choice)
{
    const struct profile *rows = choice->sheet->rows;
    g_autofree uint32_t *depths = g_new(uint32_t, rows->node_count);
    for (uint32_t i = 0; i < rows->node_count; i++) {
        uint32_t parent = rows->nodes[i].parent;
        depths[i] = parent == NONE ? 0 : depths[parent] + !choice->joined[parent];
        choice->wanted[i] &= depths[i] < (uint32_t)choice->sheet->depth;
        choice->shown[i] &= choice->wanted[i];
    }
}

/* The metric that says whether a row is small. */
static uint32_t fold_metric(const struct sheet *sheet)
{
    uint32_t metric = sheet->sort && sheet->sort->part != PART_RATIO ? sheet->sort->metric : NONE;
    return metric == NONE || metric == METRIC_SELF_TIME || metric == METRIC_MAIN_TIME ? METRIC_TIME
                                                                                      : metric;
}

static double largest_value(const struct sheet *sheet, uint32_t metric, uint32_t node)
{
    metric = measure_shown(sheet->rows, metric, sheet->rows->nodes[node].kind);
    return metric == NONE ? 0 : (double)profile_spread(sheet->rows, metric, node).max;
}

/* The views files and loops show their smallest rows too. */
static bool folds_small_rows(const struct sheet *sheet)
{
    const struct listing *listing = &sheet->listing;
    return !sheet->options->all && !sheet->options->filters && listing_has_time(listing) &&
           listing->shape != SHAPE_FILES && (listing->kind != NODE_LOOP || listing->follows);
}

/* Goes by the rank with the most, so that what is large on one rank of thousands stays. A throttled
 * function may be larger than it seems. */
static void mark_shown(struct choice *choice)
{
    const struct sheet *sheet = choice->sheet;
    const struct profile *rows = sheet->rows;
    uint32_t metric = fold_metric(sheet);
    double whole = (double)rows->totals[TOTAL_RUN].max;
    if (rows->metrics[metric].unit != UNIT_NANOSECONDS) {
        whole = 0;
        for (uint32_t i = 0; i < rows->node_count; i++)
            whole = MAX(whole, choice->wanted[i] ? largest_value(sheet, metric, i) : 0);
    }
    bool folds = folds_small_rows(sheet);
    for (uint32_t i = 0; i < rows->node_count; i++)
        choice->shown[i] =
            choice->wanted[i] &&
            (!folds || rows->nodes[i].kind == NODE_OVERFLOW || throttled_calls(rows, i) ||
             largest_value(sheet, metric, i) >= SMALLEST_SHARE * whole);
    profile_mark_ancestors(rows, choice->shown);
}

/* A frame shares the line of its only child, if that has all of its time but what is folded. */
static void join_chains(struct choice *choice)
{
    const struct profile *rows = choice->sheet->rows;
    double slack = folds_small_rows(choice->sheet) ? SMALLEST_SHARE * measure_whole_run(rows) : 0;
    g_autofree uint32_t *children = g_new0(uint32_t, rows->node_count);
    for (uint32_t i = 0; i < rows->node_count; i++) {
        const struct node *node = &rows->nodes[i];
        if (!choice->shown[i] || node->parent == NONE ||
            rows->nodes[node->parent].kind != NODE_FRAME)
            continue;
        double rest = (double)profile_spread(rows, METRIC_TIME, node->parent).sum -
                      (double)profile_spread(rows, METRIC_TIME, i).sum;
        choice->joined[node->parent] = children[node->parent]++ == 0 && rest <= slack &&
                                       kind_is(node->kind, KIND_DERIVED | KIND_CALL);
    }
}

/* A parent sorts at least as high as its children, which matters where only leaves have a value. */
static void weigh(struct choice *choice)
{
    const struct sheet *sheet = choice->sheet;
    g_autofree bool *starts = g_new0(bool, sheet->rows->node_count); /* below the node */
    for (uint32_t i = sheet->rows->node_count; sheet->sort && i-- > 0;) {
        if (!choice->shown[i])
            continue;
        const struct node *node = &sheet->rows->nodes[i];
        double value = (double)sheet_value(sheet, sheet->sort, i);
        /* Starting MPI is no part of the run, and would head many a short one. */
        if (node_starts_mpi(node) && sheet->sort->unit == UNIT_NANOSECONDS)
            value = 0;
        if (node->kind == NODE_FRAME && sheet->sort->unit == UNIT_NANOSECONDS && starts[i])
            value = fmin(value, sheet->times_in_run[i] / sheet->rows->rank_count);
        if (node->parent != NONE)
            starts[node->parent] |= starts[i] || node_starts_mpi(node);
        choice->weights[i] = fmax(choice->weights[i], value);
        if (node->parent != NONE)
            choice->weights[node->parent] = fmax(choice->weights[node->parent], choice->weights[i]);
    }
}

static int compare_nodes(const void *left, const void *right, void *context)
{
    const struct choice *choice = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (choice->sheet->sort_by_name)
        return strcmp(choice->sheet->rows->nodes[a].name, choice->sheet->rows->nodes[b].name);
    return COMPARE(choice->weights[b], choice->weights[a]);
}

static void add_line(const struct choice *choice, uint32_t node, uint32_t depth)
{
    struct sheet *sheet = choice->sheet;
    const struct node *nodes = sheet->rows->nodes;
    struct line line = {node, depth, node};
    while (nodes[line.first].parent != NONE && choice->joined[nodes[line.first].parent])
        line.first = nodes[line.first].parent;
    g_array_append_val(sheet->lines, line);
    sheet->has_devices |= kind_is(nodes[node].kind, KIND_OWN_CLOCK);
}

/* Lists the sorted nodes parents first, with at most `top` children of each. */
static void lay_out(const struct choice *choice, const GArray *sorted)
{
    struct sheet *sheet = choice->sheet;
    const struct profile *rows = sheet->rows;
    uint32_t root = rows->node_count;
    g_autofree uint32_t *first = g_new(uint32_t, root + 1UL), *next = g_new(uint32_t, root + 1UL);
    g_autofree uint32_t *listed = g_new0(uint32_t, root + 1UL);
    memset(first, 0xff, (root + 1UL) * sizeof *first);
    for (unsigned i = sorted->len; i-- > 0;) {
        uint32_t node = g_array_index(sorted, uint32_t, i);
        uint32_t parent = MIN(rows->nodes[node].parent, root);
        next[node] = first[parent];
        first[parent] = node;
    }
    for (uint32_t parent = root, depth = 0;;) {
        uint32_t node = first[parent];
        if (node != NONE && listed[parent]++ < (uint32_t)sheet->top) {
            if (!choice->joined[node])
                add_line(choice, node, depth++);
            first[parent] = next[node];
            parent = node;
        } else if (parent == root) {
            return;
        } else {
            depth -= !choice->joined[parent];
            parent = MIN(rows->nodes[parent].parent, root);
        }
    }
}

void sheet_choose_rows(struct sheet *sheet)
{
    uint32_t count = sheet->rows->node_count;
    g_autofree bool *wanted = g_new0(bool, count), *shown = g_new0(bool, count);
    g_autofree double *weights = g_new0(double, count);
    g_autofree bool *joined = g_new0(bool, count);
    struct choice choice = {sheet, wanted, shown, weights, joined};
    mark_wanted(&choice);
    if (sheet->tree.rows) {
        mark_shown(&choice);
        join_chains(&choice);
        limit_depth(&choice);
    } else {
        limit_depth(&choice);
        mark_shown(&choice);
    }
    weigh(&choice);
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        if (shown[i])
            g_array_append_val(sorted, i);
        sheet->folded += wanted[i] && !shown[i];
        sheet->cut += shown[i] && !joined[i];
    }
    g_array_sort_with_data(sorted, compare_nodes, &choice);
    lay_out(&choice, sorted);
    sheet->cut -= sheet->lines->len;
}

void sheet_print_left_out(const struct sheet *sheet, const struct page *page)
{
    const struct metric *metric = &sheet->rows->metrics[fold_metric(sheet)];
    bool is_time = metric->unit == UNIT_NANOSECONDS;
    if (sheet->folded)
        page_note(page, "Folded: %s under 0.1%% of %s%s. To unfold: %s",
                  units_counted(sheet->folded, "row").text, is_time ? "the run" : "the most ",
                  is_time ? "" : metric->name,
                  sheet->listing.unfold ? sheet->listing.unfold : "--all");
    if (sheet->cut)
        page_note(page, "Left out by --top: %s.", units_counted(sheet->cut, "row").text);
    if (!sheet->lines->len && sheet->listing.counter && !sheet->options->filters)
        page_line(page, "None of it was counted inside a region.");
    else if (!sheet->lines->len && !sheet->folded)
        page_line(page, "%s",
                  sheet->options->filters ? "Nothing matches the filter."
                                          : "Nothing of this kind was recorded.");
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
