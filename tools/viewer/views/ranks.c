/* h5-report ranks: one row for each rank, or for each host. */
#include "io/gaps.h"
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/measures.h"
#include "tools/viewer/views/members.h"
#include "tools/viewer/views/views.h"

#include <math.h>
#include <string.h>

/* A longer table keeps this many rows at each end. */
enum { LONGEST_TABLE = 64, END_ROWS = 16 };

struct request {
    char *rank, *sort, *filter, *node, *metric, *top;
    gboolean hosts, all;
};

struct quantity {
    const char *key, *heading;
    enum unit unit;
    int order; /* for table_add_optional_column() */
    bool is_inferred;
};

/* The first keys to sort by are the quantities, and these follow them. */
enum { KEY_RANK, KEY_HOST, OTHER_KEYS };

struct overview {
    const struct request *request;
    const struct profile *profile;
    struct pick pick;
    GArray *members;
    struct quantity quantities[FIRST_PICKED + MOST_NODE_METRICS]; /* as a member's values */
    size_t quantity_count, sort;
    int32_t top;
    bool has_estimates, is_known[FIRST_PICKED]; /* for some member */
    bool executables_differ;
};

static void list_quantities(struct overview *overview)
{
    static const struct {
        const char *heading;
        int order;
    } totals[TOTAL_COUNT] = {
        [TOTAL_RUN] = {"Run", 2},
        [TOTAL_MPI] = {"In MPI", 1},
        [TOTAL_USEFUL] = {"Useful", 1},
        [TOTAL_THREAD_MPI] = {"Other threads in MPI", 6},
        [TOTAL_MPI_CALLS] = {"MPI calls", 4},
        [TOTAL_BYTES_SENT] = {"Sent", 4},
        [TOTAL_BYTES_RECEIVED] = {"Received", 5},
        [TOTAL_THREADS] = {"Threads", 6},
        [TOTAL_CORE_WAIT] = {"Core wait", 3},
        [TOTAL_EVENTS] = {"Events", 6},
        [TOTAL_PROFILER] = {"Profiler", 6},
        [TOTAL_PEAK_RESIDENT] = {"Peak memory", 4},
    };
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        overview->quantities[total] = (struct quantity){
            total_name(total), totals[total].heading ? totals[total].heading : total_name(total),
            total_unit(total), MAX(totals[total].order, 1), false};
    static const struct quantity waiting[FIRST_PICKED - TOTAL_COUNT] = {
        {"wait", "Waiting", UNIT_NANOSECONDS, 1, true},
        {"caused", "Caused", UNIT_NANOSECONDS, 2, true},
        {"critical", "On path", UNIT_NANOSECONDS, 2, true},
    };
    memcpy(&overview->quantities[TOTAL_COUNT], waiting, sizeof waiting);
    overview->quantity_count = FIRST_PICKED;
    for (uint32_t i = 0; i < overview->pick.metric_count; i++) {
        const struct metric *metric = &overview->profile->metrics[overview->pick.metrics[i]];
        overview->quantities[overview->quantity_count++] = (struct quantity){
            metric->name, metric->name, metric->unit, 0, measure_is_inferred(metric)};
    }
}

static enum status choose_sort(struct overview *overview)
{
    size_t count = overview->quantity_count;
    const char *keys[COUNT_OF(overview->quantities) + OTHER_KEYS];
    for (size_t i = 0; i < count; i++)
        keys[i] = overview->quantities[i].key;
    keys[count + KEY_RANK] = "rank";
    keys[count + KEY_HOST] = "host";
    if (overview->request->sort)
        return command_choose("key to sort by", overview->request->sort, keys, count + OTHER_KEYS,
                              &overview->sort);
    /* If only some rows will show, they should be the ones that stand out. */
    bool partial = overview->members->len > (unsigned)MIN(overview->top, LONGEST_TABLE);
    if (overview->pick.nodes)
        overview->sort = FIRST_PICKED;
    else
        overview->sort = partial && !overview->request->all ? TOTAL_USEFUL : count + KEY_RANK;
    return STATUS_OK;
}

static long double value_of(const struct overview *overview, const struct member *member,
                            size_t quantity)
{
    bool mean = member->ids && overview->quantities[quantity].unit == UNIT_NANOSECONDS;
    return member->values[quantity] / (mean ? member->ids->len : 1);
}

static int compare_members(const void *left, const void *right, void *context)
{
    const struct overview *overview = context;
    const struct member *a = left, *b = right;
    if (overview->sort >= overview->quantity_count)
        return overview->sort == overview->quantity_count + KEY_HOST ? strcmp(a->host, b->host) : 0;
    long double x = fmaxl(value_of(overview, a, overview->sort), -1);
    long double y = fmaxl(value_of(overview, b, overview->sort), -1);
    return COMPARE(y, x);
}

static bool is_shown(const struct overview *overview, size_t quantity)
{
    if (quantity >= FIRST_PICKED || quantity == overview->sort || quantity <= TOTAL_USEFUL)
        return true;
    if (quantity >= VALUE_WAIT)
        return !overview->pick.nodes && overview->is_known[quantity] &&
               overview->profile->job_size > 1;
    if (quantity == TOTAL_EVENTS || quantity == TOTAL_PROFILER)
        return false;
    return !overview->pick.nodes &&
           overview->profile->totals[quantity].max > (quantity == TOTAL_THREADS);
}

static void add_member(struct table *table, const struct overview *overview,
                       const struct member *member)
{
    g_autoptr(GString) ranks = g_string_new(NULL);
    label_rank_list(ranks, member->ids ? (const int32_t *)(void *)member->ids->data : &member->id,
                    member->ids ? member->ids->len : 1);
    table_add(table, ranks->str);
    table_add(table, *member->host ? member->host : "-");
    if (overview->executables_differ)
        table_add(table, member->executable);
    double mpi = (double)value_of(overview, member, TOTAL_MPI);
    double run = (double)overview->profile->totals[TOTAL_RUN].max;
    for (size_t i = 0; i < overview->quantity_count; i++) {
        const struct quantity *quantity = &overview->quantities[i];
        struct figure value = units_value(quantity->unit, value_of(overview, member, i));
        if (is_shown(overview, i))
            table_add(table,
                      measure_marked(value, quantity->is_inferred && member->has_estimates).text);
        if (i == TOTAL_MPI)
            table_add(table, units_percent(mpi, run).text);
    }
    if (!profile_is_complete(overview->profile))
        table_add(table, member->unfinished ? "no" : "yes");
}

static struct table *start_table(const struct overview *overview)
{
    struct table *table = table_create();
    bool hosts = overview->request->hosts;
    table_add_column(table, hosts ? "Ranks" : "Rank", hosts ? TABLE_TEXT : TABLE_NUMBER);
    table_add_column(table, "Host", TABLE_TEXT);
    if (overview->executables_differ)
        table_add_column(table, "Executable", TABLE_TEXT);
    for (size_t i = 0; i < overview->quantity_count; i++) {
        const struct quantity *quantity = &overview->quantities[i];
        if (is_shown(overview, i))
            table_add_optional_column(table, quantity->heading, TABLE_NUMBER,
                                      i == overview->sort ? 0 : quantity->order);
        if (i == TOTAL_MPI)
            table_add_optional_column(table, "% run", TABLE_NUMBER, 1);
    }
    if (!profile_is_complete(overview->profile))
        table_add_column(table, "Finished", TABLE_NUMBER);
    return table;
}

static void explain(const struct overview *overview, unsigned left_out, const struct page *page)
{
    const struct request *request = overview->request;
    page_note(page,
              "%sRun: %s. In MPI: the main thread's part of it, and "
              "Useful the rest. %% run: In MPI as a share of the longest run.%s",
              request->hosts ? "Times are means over a host's ranks, and the rest are sums. " : "",
              profile_is_imported(overview->profile) ? "the time that the file covers"
                                                     : "from MPI_Init to MPI_Finalize",
              request->node ? "" : " Core wait: ready to run, but without a core.");
    if (is_shown(overview, VALUE_WAIT))
        page_note(page, "Waiting: in MPI, before the partner was ready.%s%s",
                  is_shown(overview, VALUE_CAUSED) ? " Caused: the waiting of others for its code. "
                                                     "On path: its part of the critical path."
                                                   : "",
                  overview->has_estimates ? " ~ marks an estimate." : "");
    if (request->node)
        page_note(page, "The last columns add up the %s that '%s' picks.%s%s",
                  units_counted(overview->pick.node_count, "node").text, request->node,
                  overview->pick.metrics[0] == METRIC_TIME_BEFORE
                      ? " time_before: the code since the previous MPI call."
                      : "",
                  overview->has_estimates && overview->quantities[FIRST_PICKED].is_inferred
                      ? " ~ marks an estimate."
                      : "");
    if (left_out)
        page_note(page, "Folded: %s. To unfold: --all",
                  units_counted(left_out, request->hosts ? "host" : "rank").text);
}

static void print_overview(const struct overview *overview, const struct page *page)
{
    unsigned count = overview->members->len, head = MIN(count, (unsigned)overview->top), tail = 0;
    if (!overview->request->all && !overview->request->top && count > LONGEST_TABLE)
        head = tail = END_ROWS;
    if (!count) {
        page_line(page, "No rank matches.");
        return;
    }
    struct table *table = start_table(overview);
    for (unsigned i = 0; i < count; i++) {
        if (i < head || i >= count - tail)
            add_member(table, overview, &g_array_index(overview->members, struct member, i));
        else if (i == head && tail)
            table_add_gap(table);
    }
    table_print(table, page);
    table_destroy(table);
    page_blank(page);
    explain(overview, count - head - tail, page);
}

static bool executables_differ(const GArray *members)
{
    const struct member *list = (const void *)members->data;
    for (unsigned i = 1; i < members->len; i++)
        if (list[i].executable != list[0].executable)
            return true;
    return false;
}

static void survey_waiting(struct overview *overview)
{
    for (unsigned i = 0; i < overview->members->len; i++) {
        const struct member *member = &g_array_index(overview->members, struct member, i);
        overview->has_estimates |= member->has_estimates;
        for (size_t value = VALUE_WAIT; value < FIRST_PICKED; value++)
            overview->is_known[value] |= !isnan(member->values[value]);
    }
}

static enum status gather(struct overview *overview, struct profile_file *file)
{
    const struct request *request = overview->request;
    const struct profile *profile = overview->profile;
    uint32_t first = 0;
    int32_t rank = 0;
    if (request->hosts && profile_lacks(profile, GAP_HOSTS))
        return status_fail(STATUS_BAD_INPUT, "--hosts needs hosts, and the profile names none");
    enum status status = command_number("--top", request->top, 1, &overview->top);
    if (!status)
        status = command_number("--rank", request->rank, 0, &rank);
    if (!status && request->rank)
        status = profile_file_find_rank(file, rank, &first);
    if (!status && request->node)
        status = pick_nodes(&overview->pick, profile, request->node, request->metric);
    else if (!status && request->metric)
        status = status_fail(STATUS_BAD_INPUT, "--metric needs --node, to say of which code");
    if (!status)
        status = members_read(&overview->members, file, &overview->pick, request->filter, first,
                              request->rank ? 1 : profile->rank_count);
    if (status)
        return status;
    survey_waiting(overview);
    if (request->hosts)
        members_join_hosts(overview->members);
    overview->executables_differ = executables_differ(overview->members);
    list_quantities(overview);
    return choose_sort(overview);
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct page page = page_of(stdout);
    struct overview overview = {
        .request = context, .profile = profile_file_profile(file), .top = INT32_MAX};
    if (profile_lacks(overview.profile, GAP_RANKS) && !overview.request->rank) {
        page_line(&page,
                  "This .cali file has only statistics over its %s, and no values of single ones. "
                  "The view tree shows them.",
                  units_counted(overview.profile->rank_count, "rank").text);
        return STATUS_OK;
    }
    enum status status = gather(&overview, file);
    if (!status) {
        g_array_sort_with_data(overview.members, compare_members, &overview);
        print_overview(&overview, &page);
        caveats_print(overview.profile, name, &page);
    }
    g_clear_pointer(&overview.members, g_array_unref);
    pick_clear(&overview.pick);
    return status;
}

int ranks_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"node", 0, 0, G_OPTION_ARG_FILENAME, &request.node,
         "Add each rank's values for a name, or for the calls at or under heat.c:42", "TEXT"},
        {"metric", 'm', 0, G_OPTION_ARG_FILENAME, &request.metric, "The metric to show of --node",
         "METRIC"},
        {"hosts", 0, 0, G_OPTION_ARG_NONE, &request.hosts, "Show one row for each host", NULL},
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &request.rank, "Show only rank N", "N"},
        {"sort", 's', 0, G_OPTION_ARG_FILENAME, &request.sort,
         "Sort by rank, host, useful_time, mpi_time or another column", "KEY"},
        {"filter", 'f', 0, G_OPTION_ARG_FILENAME, &request.filter,
         "Show the ranks whose host holds TEXT", "TEXT"},
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &request.top, "Show at most N rows", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &request.all, "Show every row, past 64 too", NULL},
        {0},
    };
    return command_show("Shows each rank or host: its totals, or its values in one piece of code.",
                        entries, argc, argv, show, &request);
}
