/* The views that list nodes: tree, flat, sites, and those of one kind. */
#include "io/gaps.h"
#include "io/rank_view.h"
#include "io/text/units.h"
#include "tools/analysis/efficiency.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/files.h"
#include "tools/viewer/views/listing.h"
#include "tools/viewer/views/marks.h"
#include "tools/viewer/views/views.h"

/* Intervals and the like have no place in the tree, so the flat view ends with them. Those that are
 * `timed` come last. */
static enum status print_other_kinds(const struct profile *profile, bool timed,
                                     const struct listing_options *options, const struct page *page)
{
    bool present[NODE_KIND_COUNT] = {false};
    for (uint32_t i = 0; i < profile->node_count; i++)
        present[profile->nodes[i].kind] |= profile->nodes[i].ranks_present > 0;
    enum status status = STATUS_OK;
    for (enum node_kind kind = 0; !status && kind < NODE_KIND_COUNT; kind++) {
        struct listing listing = {
            .shape = SHAPE_OUTSIDE_TREE, .kind = kind, .profile = profile, .follows = true};
        if (present[kind] && kind_is(kind, KIND_TIMED) == timed &&
            !kind_is(kind, KIND_IN_TREE | KIND_DETAIL | KIND_REPEATS))
            status = listing_print(&listing, options, page);
    }
    return status;
}

static enum status print_flat(const struct listing *listing, const struct listing_options *options,
                              const struct page *page)
{
    enum status status = listing_print(listing, options, page);
    for (int timed = 0; !status && timed <= 1; timed++)
        status = print_other_kinds(listing->profile, timed, options, page);
    return status;
}

static void print_file_totals(const struct sheet *sheet, const struct page *page)
{
    const struct profile *sites = sheet->rows;
    double written = 0, read = 0, time = 0, longest = 0;
    for (uint32_t i = 0; i < sites->node_count; i++) {
        if (!node_is_file_call(&sites->nodes[i]))
            continue;
        struct spread spread = profile_spread(sites, METRIC_TIME, i);
        written += (double)profile_spread(sites, METRIC_BYTES_WRITTEN, i).sum;
        read += (double)profile_spread(sites, METRIC_BYTES_READ, i).sum;
        time += spread_mean(spread, sites->rank_count);
        longest = MAX(longest, (double)spread.max);
    }
    time = MAX(time, longest);
    if (time > 0)
        page_line(page, "In all: %s written and %s read in about %s of MPI_File calls, or %s.",
                  units_bytes(written).text, units_bytes(read).text, units_time(time).text,
                  units_rate(written + read, time).text);
}

/* Says what time is on none of them, so that a job that polls does not seem to spend little. */
static void print_unlisted_time(const struct sheet *sheet, const struct page *page)
{
    const struct profile *profile = sheet->rows;
    double in_mpi = 0, listed = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        double time = spread_mean(profile_spread(profile, METRIC_TIME, i), profile->rank_count);
        if (node->kind == NODE_COMMUNICATOR)
            listed += time;
        else if (node->kind == NODE_MPI && !node_starts_mpi(node))
            in_mpi += time;
    }
    if (in_mpi - listed > in_mpi / 100 && (listed > 0 || !profile_is_imported(profile)))
        page_note(page,
                  "Not listed: %s in other MPI calls, such as tests that completed nothing, files "
                  "and one-sided calls.",
                  units_time(in_mpi - listed).text);
}

static const struct view {
    const char *name;
    enum listing_shape shape;
    enum node_kind kind; /* for SHAPE_OUTSIDE_TREE */
    enum status (*print)(const struct listing *listing, const struct listing_options *options,
                         const struct page *page);
    void (*print_ending)(const struct sheet *sheet, const struct page *page);
    const char *description;
} views[] = {
    {"tree", SHAPE_TREE, 0, listing_print, NULL,
     "Shows regions, functions and MPI calls in one tree, with the spread of each over\n"
     "the ranks. A chain of functions that does not branch is one row."},
    {"flat", SHAPE_NAMES, 0, print_flat, NULL,
     "Shows totals by name over the whole call tree, the largest self time first.\n"
     "Under recursion, time counts the outermost visit."},
    {"sites", SHAPE_SITES, 0, listing_print, NULL,
     "Shows MPI calls by the place in the code that makes them."},
    {"communicators", SHAPE_OUTSIDE_TREE, NODE_COMMUNICATOR, listing_print, print_unlisted_time,
     "Shows MPI calls by the name and size of their communicator. One without\n"
     "MPI_Comm_set_name goes by the call that made it."},
    {"files", SHAPE_FILES, 0, files_print, print_file_totals,
     "Shows MPI file I/O by call site, with its bytes and its rate. Then shows files by\n"
     "name: those of MPI-IO, and those that pmpiprof --sample saw."},
    {"loops", SHAPE_OUTSIDE_TREE, NODE_LOOP, listing_print, loops_print_series,
     "Shows the time per iteration of each marked loop, and how it changes over the\n"
     "run. Iterations are numbered from 1 as they end, over all visits to the loop."},
    {"intervals", SHAPE_OUTSIDE_TREE, NODE_INTERVAL, listing_print, NULL,
     "Shows intervals by name. They may overlap, so their time can pass the run's."},
    {"counters", SHAPE_TREE, 0, counters_print, NULL,
     "Shows the program's own counters by node, with their rates. A node includes all\n"
     "below it. --metric chooses one counter."},
};

struct request {
    const struct view *view;
    struct listing_options options;
    char *rank;
};

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct request *request = context;
    const struct page page = page_of(stdout);
    struct rank_view view = {0};
    struct listing listing = {.shape = request->view->shape,
                              .kind = request->view->kind,
                              .print_ending = request->view->print_ending,
                              .file = file,
                              .profile =
                                  request->rank ? &view.profile : profile_file_profile(file)};
    int32_t rank = 0;
    struct wait_total job;
    enum status status = job_waits_read(file, &job);
    listing.has_estimates = !job.measured;
    if (!status)
        status = command_number("--rank", request->rank, 0, &rank);
    if (!status && request->rank)
        status = rank_view_find(&view, file, rank);
    if (!status && request->rank)
        page_styled(&page, STYLE_STRONG, "Rank %d%s%s", rank, *view.rank.host ? " on " : "",
                    view.rank.host);
    if (!status)
        status = request->view->print(&listing, &request->options, &page);
    if (!status)
        caveats_print(profile_file_profile(file), name, &page);
    rank_view_clear(&view);
    return status;
}

int nodes_main(int argc, char **argv)
{
    struct request request = {.view = views};
    while (strcmp(request.view->name, argv[0]) != 0)
        request.view++;
    bool nests = request.view->shape == SHAPE_TREE;
    struct listing_options *options = &request.options;
    const GOptionEntry entries[] = {
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &request.rank, "Show only rank N", "N"},
        {"sort", 's', 0, G_OPTION_ARG_FILENAME, &options->sort,
         "Sort by a metric, max, imbalance, name, order or another column", "KEY"},
        {"metric", 'm', 0, G_OPTION_ARG_FILENAME, &options->metric,
         "Sort by METRIC and show its spread over ranks, not that of time", "METRIC"},
        {"columns", 'c', 0, G_OPTION_ARG_FILENAME, &options->columns,
         "Show just these columns, such as calls,time,max", "KEYS"},
        {"filter", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->filters,
         "Show the rows whose name or site holds TEXT; can be repeated", "TEXT"},
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &options->top,
         nests ? "Show at most N children of each row" : "Show at most N rows", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &options->all, "Also show rows under 0.1%", NULL},
        /* No name ends the list. */
        {nests ? "depth" : NULL, 'd', 0, G_OPTION_ARG_FILENAME, &options->depth,
         "Show at most N levels", "N"},
        {request.view == views ? "recorded" : NULL, 0, 0, G_OPTION_ARG_NONE, &options->recorded,
         "Show the nodes as recorded: no callers, and samples apart", NULL},
        {0},
    };
    return command_show(request.view->description, entries, argc, argv, show, &request);
}
