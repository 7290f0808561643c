/* The views that list nodes: tree, flat, sites, and those of one kind. */
#include "io/rank_view.h"
#include "io/text/units.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/listing.h"
#include "tools/viewer/views/marks.h"
#include "tools/viewer/views/views.h"

struct request {
    enum listing_shape shape;
    enum node_kind kind; /* for SHAPE_OUTSIDE_TREE */
    struct listing_options options;
    char *rank;
};

/* Intervals and loops have no place in the tree, so the flat view ends with them. */
static enum status print_other_kinds(const struct profile *profile, const struct request *request,
                                     const struct page *page)
{
    static const enum node_kind kinds[] = {NODE_MEMORY_SPACE, NODE_INTERVAL, NODE_LOOP,
                                           NODE_OTHER_FLAT};
    bool present[NODE_KIND_COUNT] = {false};
    for (uint32_t i = 0; i < profile->node_count; i++)
        present[profile->nodes[i].kind] |= profile->nodes[i].ranks_present > 0;
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < COUNT_OF(kinds); i++) {
        if (!present[kinds[i]])
            continue;
        struct listing listing = {
            .shape = SHAPE_OUTSIDE_TREE, .kind = kinds[i], .profile = profile, .follows = true};
        status = listing_print(&listing, &request->options, page);
    }
    return status;
}

static void print_file_totals(const struct profile *sites, const struct page *page)
{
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
    else
        page_note(page, "Only MPI_File calls are seen, not read(), write() or stdio.");
}

/* So that a job that polls does not seem to spend little on its communicators. */
static void print_time_on_no_communicator(const struct profile *profile, const struct page *page)
{
    double in_mpi = 0, listed = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        double time = spread_mean(profile_spread(profile, METRIC_TIME, i), profile->rank_count);
        if (node->kind == NODE_COMMUNICATOR)
            listed += time;
        else if (node->kind == NODE_MPI && !node_starts_mpi(node))
            in_mpi += time;
    }
    if (in_mpi - listed > in_mpi / 100)
        page_note(page,
                  "Not listed: %s in other MPI calls, such as tests that completed nothing, files "
                  "and one-sided calls.",
                  units_time(in_mpi - listed).text);
}

static enum status print_groups(struct profile_file *file, const struct profile *profile,
                                const struct request *request, const struct page *page)
{
    struct groups groups;
    enum status status = groups_make(&groups, profile,
                                     request->shape == SHAPE_NAMES ? GROUP_BY_NAME : GROUP_BY_SITE);
    if (!status)
        status = groups_measure_spreads(&groups, file);
    if (!status)
        status = listing_print(
            &(struct listing){.shape = request->shape, .profile = profile, .groups = &groups},
            &request->options, page);
    if (!status && request->shape == SHAPE_FILES)
        print_file_totals(groups.profile, page);
    if (!status && request->shape == SHAPE_NAMES)
        status = print_other_kinds(profile, request, page);
    groups_clear(&groups);
    return status;
}

static enum status print(struct profile_file *file, const struct profile *profile,
                         const struct request *request, const struct page *page)
{
    if (request->kind == NODE_LOOP)
        return loops_print(profile, &request->options, page);
    if (request->kind == NODE_COUNTER)
        return counters_print(profile, &request->options, page);
    if (request->shape != SHAPE_TREE && request->shape != SHAPE_OUTSIDE_TREE)
        return print_groups(file, profile, request, page);
    enum status status = listing_print(
        &(struct listing){.shape = request->shape, .kind = request->kind, .profile = profile},
        &request->options, page);
    if (!status && request->kind == NODE_COMMUNICATOR)
        print_time_on_no_communicator(profile, page);
    return status;
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct request *request = context;
    const struct page page = page_of(stdout);
    const struct profile *profile = profile_file_profile(file);
    struct rank_view view = {0};
    int32_t rank = 0;
    enum status status = command_number("--rank", request->rank, 0, &rank);
    if (!status && request->rank) {
        status = rank_view_find(&view, file, rank);
        profile = &view.profile;
    }
    if (!status && request->rank)
        page_styled(&page, STYLE_STRONG, "Rank %d on %s", rank, view.rank.host);
    if (!status)
        status = print(file, profile, request, &page);
    if (!status)
        caveats_print(profile_file_profile(file), name, &page);
    rank_view_clear(&view);
    return status;
}

static int run(struct request request, const char *description, int argc, char **argv)
{
    enum listing_shape shape = request.shape;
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
         shape == SHAPE_TREE ? "Show at most N children of each row" : "Show at most N rows", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &options->all, "Also show rows under 0.1%", NULL},
        /* No name ends the list. */
        {shape == SHAPE_TREE ? "depth" : NULL, 'd', 0, G_OPTION_ARG_FILENAME, &options->depth,
         "Show at most N levels", "N"},
        {0},
    };
    return command_show(description, entries, argc, argv, show, &request);
}

int tree_main(int argc, char **argv)
{
    return run((struct request){.shape = SHAPE_TREE},
               "Shows every path of regions and kernels, with MPI calls as its leaves, and the\n"
               "spread of each over the ranks.",
               argc, argv);
}

int flat_main(int argc, char **argv)
{
    return run((struct request){.shape = SHAPE_NAMES},
               "Shows totals by name over all paths, the largest self time first. Under\n"
               "recursion, time counts the outermost visit.",
               argc, argv);
}

int sites_main(int argc, char **argv)
{
    return run((struct request){.shape = SHAPE_SITES},
               "Shows MPI calls by the place in the code that makes them.", argc, argv);
}

int communicators_main(int argc, char **argv)
{
    return run((struct request){.shape = SHAPE_OUTSIDE_TREE, .kind = NODE_COMMUNICATOR},
               "Shows MPI calls by the name and size of their communicator. MPI_Comm_set_name\n"
               "tells communicators of one size apart.",
               argc, argv);
}

int files_main(int argc, char **argv)
{
    return run((struct request){.shape = SHAPE_FILES},
               "Shows MPI file I/O by call site, with its bytes and its rate.", argc, argv);
}

int loops_main(int argc, char **argv)
{
    return run((struct request){.shape = SHAPE_OUTSIDE_TREE, .kind = NODE_LOOP},
               "Shows the time per iteration of each marked loop, and how it changes over the\n"
               "run. Iterations are numbered from 1 as they end, over all visits to the loop.",
               argc, argv);
}

int intervals_main(int argc, char **argv)
{
    return run((struct request){.shape = SHAPE_OUTSIDE_TREE, .kind = NODE_INTERVAL},
               "Shows intervals by name. They may overlap, so their time can pass the run's.", argc,
               argv);
}

int counters_main(int argc, char **argv)
{
    return run((struct request){.shape = SHAPE_TREE, .kind = NODE_COUNTER},
               "Shows the program's own counters by path, with their rates. A path includes all\n"
               "below it. --metric chooses one counter.",
               argc, argv);
}
