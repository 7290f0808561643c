/* The summary's table: the code and the MPI calls that take the most time. */
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/groups.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/views/summary.h"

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

/* By group of `names`: its time less its children's, so that the rows add up. Sampled frames cover
 * the same time as the rest, so each sort is taken only from its own. */
static double *own_times(const struct profile *profile, const struct groups *names)
{
    g_autofree double *times = tree_times_in_run(profile);
    double *own = g_new0(double, names->profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t parent = profile->nodes[i].parent;
        if (names->group_of[i] == NONE)
            continue;
        own[names->group_of[i]] += times[i];
        if (parent != NONE && names->group_of[parent] != NONE &&
            (profile->nodes[i].kind == NODE_SAMPLE) == (profile->nodes[parent].kind == NODE_SAMPLE))
            own[names->group_of[parent]] -= times[i];
    }
    return own;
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

static GArray *list_spots(const struct profile *profile, const struct groups *names,
                          const struct groups *sites)
{
    GArray *spots = g_array_new(FALSE, FALSE, sizeof(struct spot));
    double least = least_share * (double)profile->totals[TOTAL_RUN].sum;
    g_autofree double *own = own_times(profile, names);
    for (uint32_t i = 0; i < names->profile->node_count; i++) {
        const struct node *node = &names->profile->nodes[i];
        bool is_mpi =
            node->kind == NODE_MPI || (node->kind == NODE_SAMPLE && name_is_of_mpi(node->name));
        if (!is_mpi && own[i] >= least)
            g_array_append_vals(spots, &(struct spot){names, i, own[i]}, 1);
    }
    for (uint32_t i = 0; i < sites->profile->node_count; i++) {
        if (!node_starts_mpi(&sites->profile->nodes[i]))
            g_array_append_vals(spots, &(struct spot){sites, i, sites->times_in_run[i]}, 1);
    }
    double rest = time_in_no_node(profile);
    if (rest > least)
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
    enum status status = groups_make(&names, profile, GROUP_BY_NAME);
    if (!status)
        status = groups_make(&sites, profile, GROUP_BY_SITE);
    if (!status) {
        g_autoptr(GArray) spots = list_spots(profile, &names, &sites);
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
