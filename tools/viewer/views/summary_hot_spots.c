/* The summary's table: the code and the calls that take the most time. It makes no groups, which
 * for a million names would take as much memory as the profile. */
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/views/measures.h"
#include "tools/viewer/views/summary_parts.h"

#include <math.h>

static const double least_share = 0.001, least_idle_share = 0.01;

/* A narrower page has room for the waiting or the bytes, but not for both. */
enum { WIDTH_FOR_ALL = 96 };

struct columns {
    bool waiting, estimated, bytes;
};

/* The code of one name, or the calls of one function at one site. Values are sums over ranks. */
struct spot {
    struct node identity;    /* with no name for the time that no node covers */
    const char *words;       /* for that time */
    double time;             /* of the main thread, less what is nested, so that the rows add up */
    double waiting, unknown; /* and the time of calls whose waiting is not known */
    uint128 calls, bytes[METRIC_BYTES_READ - METRIC_BYTES_SENT + 1];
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
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (site_of(a) != site_of(b))
        return COMPARE(site_of(a), site_of(b));
    return strcmp(a->name, b->name);
}

/* A sampled frame of MPI's would repeat the row of its call. */
static bool is_listed(const struct profile *profile, const struct node *node)
{
    return node->ranks_present && node_is_on_host(node) && !node_starts_mpi(node) &&
           !node_is_mpi_frame(profile, node);
}

static void add_node(struct spot *spot, const struct profile *profile, const uint128 *own,
                     const struct node *node)
{
    uint32_t index = (uint32_t)(node - profile->nodes);
    spot->identity = *node;
    spot->identity.site = site_of(node);
    spot->time += (double)own[index];
    double waiting = node->kind == NODE_MPI ? measure_waiting(profile, index) : 0;
    if (isnan(waiting))
        spot->unknown += (double)own[index];
    else
        spot->waiting += waiting;
    spot->calls += profile_spread(profile, METRIC_CALLS, index).sum;
    for (uint32_t i = 0; i < COUNT_OF(spot->bytes); i++)
        spot->bytes[i] += profile_spread(profile, METRIC_BYTES_SENT + i, index).sum;
}

static GArray *list_spots(const struct profile *profile)
{
    double rest, least = least_share * measure_whole_run(profile);
    double *in_run = measure_in_run(profile);
    uint128 *own = measure_own_in_run(profile, in_run, &rest);
    g_free(in_run);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (struct node *node = profile->nodes; node < profile->nodes + profile->node_count; node++) {
        if (kind_is(node->kind, KIND_SAMPLED))
            rest = 0; /* samples say where it went */
        if (is_listed(profile, node))
            g_ptr_array_add(nodes, node);
    }
    g_ptr_array_sort(nodes, by_spot);
    GArray *spots = g_array_new(FALSE, FALSE, sizeof(struct spot));
    for (unsigned first = 0, end = 0; first < nodes->len; first = end) {
        struct spot spot = {0};
        while (end < nodes->len && by_spot(&nodes->pdata[first], &nodes->pdata[end]) == 0)
            add_node(&spot, profile, own, nodes->pdata[end++]);
        if (spot.time >= least || kind_is(spot.identity.kind, KIND_CALL))
            g_array_append_val(spots, spot);
    }
    g_free(own);
    if (rest > least)
        g_array_append_vals(
            spots,
            &(struct spot){.words = "other code: pmpiprof --sample shows which", .time = rest}, 1);
    const struct spot idle = {.words = measure_idle_label(profile), .time = measure_idle(profile)};
    if (idle.time > least_idle_share * measure_whole_run(profile))
        g_array_append_val(spots, idle);
    g_array_sort(spots, longest_first);
    return spots;
}

static struct figure waiting_of(const struct profile *profile, const struct spot *spot,
                                bool estimated)
{
    if (!spot->identity.name || spot->identity.kind != NODE_MPI)
        return (struct figure){""};
    uint32_t ranks = profile->metrics[profile_find_role(profile, ROLE_WAIT_TIME)].ranks;
    double waiting = spot->unknown > spot->time / 2 ? NAN : spot->waiting / ranks;
    return measure_marked(units_time(waiting), estimated);
}

static struct columns choose_columns(const struct profile *profile, bool has_estimates,
                                     const struct page *page)
{
    uint32_t metric = profile_find_role(profile, ROLE_WAIT_TIME);
    bool waiting = metric != NONE && profile->metrics[metric].ranks && profile->job_size > 1;
    return (struct columns){waiting, has_estimates,
                            !waiting || !page->width || page->width >= WIDTH_FOR_ALL};
}

static void add_row(struct table *table, const struct profile *profile, const struct spot *spot,
                    struct columns columns)
{
    g_autoptr(GString) label = g_string_new(NULL);
    if (spot->identity.name)
        label_row(label, profile, &spot->identity);
    else
        g_string_printf(label, "(%s)", spot->words);
    uint128 bytes = 0;
    for (size_t i = 0; i < COUNT_OF(spot->bytes); i++)
        bytes = MAX(bytes, spot->bytes[i]);
    table_add(table, units_percent(spot->time, measure_whole_run(profile)).text);
    table_add(table, units_time(spot->time / profile->rank_count).text);
    if (columns.waiting)
        table_add(table, waiting_of(profile, spot, columns.estimated).text);
    table_add(table, spot->calls ? units_count(spot->calls).text : "");
    if (columns.bytes)
        table_add(table, bytes ? units_bytes((double)bytes).text : "");
    table_add(table, label->str);
}

void summary_print_hot_spots(const struct profile *profile, unsigned rows, bool has_estimates,
                             const struct page *page)
{
    g_autoptr(GArray) spots = list_spots(profile);
    if (!spots->len) {
        page_line(page, "Nothing was recorded between MPI_Init and MPI_Finalize.");
        return;
    }
    bool any_code = false;
    const struct columns columns = choose_columns(profile, has_estimates, page);
    struct table *table = table_create();
    table_add_column(table, "% run", TABLE_NUMBER);
    table_add_column(table, "Time", TABLE_NUMBER);
    if (columns.waiting)
        table_add_optional_column(table, "Waiting", TABLE_NUMBER, 1);
    table_add_optional_column(table, "Calls", TABLE_NUMBER, 1);
    if (columns.bytes)
        table_add_optional_column(table, "Bytes", TABLE_NUMBER, 2);
    table_add_column(table, "Where", TABLE_TEXT);
    for (unsigned i = 0; i < spots->len; i++) {
        const struct spot *spot = &g_array_index(spots, struct spot, i);
        any_code |= spot->identity.name && !kind_is(spot->identity.kind, KIND_CALL);
        if (i < rows)
            add_row(table, profile, spot, columns);
    }
    table_print(table, page);
    table_destroy(table);
    page_note(page, "Time is the mean per rank%s. Calls %sare totals.%s",
              any_code ? ", less what is nested" : "", columns.bytes ? "and bytes " : "",
              columns.waiting && columns.estimated ? " ~: estimate." : "");
}
