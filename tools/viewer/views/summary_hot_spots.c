/* The summary's table: the code and the MPI calls that take the most time. */
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/groups.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/views/summary_parts.h"

#include <stdlib.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

static const double least_share = 0.001;

struct spot {
    const struct groups *groups; /* null for the code that no node covers */
    uint32_t group;
    double time; /* of the main thread, summed over ranks */
};

static int longest_first(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    return (a->time < b->time) - (a->time > b->time);
}

static bool is_in_tree(const struct node *node)
{
    return node->ranks_present && node_kind_in_tree(node->kind);
}

static int compare_names(const struct node *a, const struct node *b)
{
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static int by_name(const void *left, const void *right, void *nodes)
{
    const struct node *all = nodes;
    return compare_names(&all[*(const uint32_t *)left], &all[*(const uint32_t *)right]);
}

/* By node: its time less its children's, so that the rows add up. Sampled frames cover the same
 * time as the rest, so each sort is taken only from its own. */
static double *own_times(const struct profile *profile)
{
    /* A parent comes before its children, so its entry is whole until theirs are taken from it. */
    double *own = tree_times_in_run(profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (is_in_tree(node) && node->parent != NONE &&
            (node->kind == NODE_SAMPLE) == (profile->nodes[node->parent].kind == NODE_SAMPLE))
            own[node->parent] -= own[i];
    }
    return own;
}

static double least_time(const struct profile *profile)
{
    return least_share * (double)profile->totals[TOTAL_RUN].sum;
}

static bool is_code(const struct profile *profile, const struct node *node)
{
    return is_in_tree(node) && node->kind != NODE_MPI && !node_is_mpi_frame(profile, node);
}

/* By node: whether all code of its name takes enough time for a row. A group for each of a million
 * names would take as much memory as the profile. */
static bool *choose_code(const struct profile *profile, const double *own)
{
    const struct node *nodes = profile->nodes;
    bool *chosen = g_new0(bool, profile->node_count);
    g_autofree uint32_t *sorted = g_new(uint32_t, profile->node_count + 1UL);
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (is_code(profile, &nodes[i]))
            sorted[count++] = i;
    qsort_r(sorted, count, sizeof *sorted, by_name, profile->nodes);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        double time = 0;
        while (end < count && compare_names(&nodes[sorted[first]], &nodes[sorted[end]]) == 0)
            time += own[sorted[end++]];
        for (uint32_t i = first; i < end; i++)
            chosen[sorted[i]] = time >= least_time(profile);
    }
    return chosen;
}

/* Of the run, the time in no node; or 0 if samples say where it went. */
static double time_in_no_node(const struct profile *profile)
{
    g_autofree double *times = tree_times_in_run(profile);
    double rest = (double)profile->totals[TOTAL_RUN].sum;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (profile->nodes[i].kind == NODE_SAMPLE)
            return 0;
        if (profile->nodes[i].parent == NONE && node_kind_in_tree(profile->nodes[i].kind))
            rest -= times[i];
    }
    return rest;
}

static GArray *list_spots(const struct profile *profile, const double *own,
                          const struct groups *names, const struct groups *sites)
{
    GArray *spots = g_array_new(FALSE, FALSE, sizeof(struct spot));
    for (uint32_t i = 0; i < names->profile->node_count; i++)
        g_array_append_vals(spots, &(struct spot){names, i, 0}, 1);
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (names->group_of[i] != NONE)
            g_array_index(spots, struct spot, names->group_of[i]).time += own[i];
    for (uint32_t i = 0; i < sites->profile->node_count; i++) {
        if (!node_starts_mpi(&sites->profile->nodes[i]))
            g_array_append_vals(spots, &(struct spot){sites, i, sites->times_in_run[i]}, 1);
    }
    double rest = time_in_no_node(profile);
    if (rest > least_time(profile))
        g_array_append_vals(spots, &(struct spot){.time = rest}, 1);
    g_array_sort(spots, longest_first);
    return spots;
}

static void add_spot(struct table *table, const struct profile *profile, const struct spot *spot)
{
    g_autoptr(GString) label = g_string_new(NULL);
    uint128 calls = 0, bytes = 0;
    if (spot->groups) {
        const struct profile *rows = spot->groups->profile;
        label_row(label, profile, &rows->nodes[spot->group]);
        calls = profile_spread(rows, METRIC_CALLS, spot->group).sum;
        for (uint32_t metric = METRIC_BYTES_SENT; metric <= METRIC_BYTES_READ; metric++)
            bytes = MAX(bytes, profile_spread(rows, metric, spot->group).sum);
    } else {
        g_string_append(label, "(other code: pmpiprof --sample shows which)");
    }
    table_add(table, units_percent(spot->time, (double)profile->totals[TOTAL_RUN].sum).text);
    table_add(table, units_time(spot->time / profile->rank_count).text);
    table_add(table, calls ? units_count(calls).text : "");
    table_add(table, bytes ? units_bytes((double)bytes).text : "");
    table_add(table, label->str);
}

static void print_spots(const struct profile *profile, const GArray *spots, unsigned rows,
                        const struct page *page)
{
    bool any_code = false;
    struct table *table = table_create();
    table_add_column(table, "% run", TABLE_NUMBER);
    table_add_column(table, "Time", TABLE_NUMBER);
    table_add_optional_column(table, "Calls", TABLE_NUMBER, 1);
    table_add_optional_column(table, "Bytes", TABLE_NUMBER, 2);
    table_add_column(table, "Where", TABLE_TEXT);
    for (unsigned i = 0; i < spots->len; i++) {
        const struct spot *spot = &g_array_index(spots, struct spot, i);
        any_code |= spot->groups && spot->groups->profile->nodes[spot->group].kind != NODE_MPI;
        if (i < rows)
            add_spot(table, profile, spot);
    }
    table_print(table, page);
    table_destroy(table);
    page_note(page, "Time is the mean per rank%s. Calls and bytes are totals.",
              any_code ? ", less what is nested" : "");
}

enum status summary_print_hot_spots(const struct profile *profile, unsigned rows,
                                    const struct page *page)
{
    struct groups names, sites = {0};
    g_autofree double *own = own_times(profile);
    g_autofree bool *chosen = choose_code(profile, own);
    enum status status = groups_make_chosen(&names, profile, GROUP_BY_NAME, chosen);
    if (!status)
        status = groups_make(&sites, profile, GROUP_BY_SITE);
    if (!status) {
        g_autoptr(GArray) spots = list_spots(profile, own, &names, &sites);
        if (spots->len)
            print_spots(profile, spots, rows, page);
        else
            page_line(page, "Nothing was recorded between MPI_Init and MPI_Finalize.");
    }
    groups_clear(&names);
    groups_clear(&sites);
    return status;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
