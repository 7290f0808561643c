/* h5-report history: how the run changed over time. */
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/history_parts.h"
#include "tools/viewer/views/views.h"

enum { MOST_ROWS = 32, COLUMNS = 20 };
enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV };

struct request {
    char *rank, *metric, *format;
};

/* Beside a table for programs, it goes to standard error. */
static void print_absence(const char *who, struct profile_file *file, size_t format,
                          const struct page *page)
{
    const struct page errors = page_of(stderr);
    page_line(format == FORMAT_TEXT ? page : &errors, "%s has no history: %s.", who,
              history_why_absent(profile_file_profile(file)));
}

static enum status show_rank(struct profile_file *file, const char *number, size_t format,
                             const struct page *page)
{
    struct rank rank = {0};
    int32_t id = 0;
    enum status status = command_number("--rank", number, 0, &id);
    if (!status)
        status = profile_file_read_rank_by_id(file, id, RANK_HISTORY, &rank);
    if (!status && format != FORMAT_TEXT)
        history_export_rank(&rank, format == FORMAT_JSON, page->out);
    else if (!status && rank.bin_count)
        history_print_rank(&rank, profile_file_profile(file), page);
    if (!status && !rank.bin_count)
        print_absence("That rank", file, format, page);
    rank_clear(&rank);
    return status;
}

static enum status show_job(struct profile_file *file, const char *metric, size_t format,
                            const struct page *page)
{
    const char *names[GAUGE_COUNT];
    for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++)
        names[gauge] = gauges[gauge].name;
    size_t gauge = GAUGE_USEFUL;
    if (metric && command_choose("metric", metric, names, GAUGE_COUNT, &gauge))
        return STATUS_BAD_INPUT;
    struct history_grid grid;
    enum status status = history_grid_read(&grid, file, MOST_ROWS, COLUMNS);
    if (!status && format != FORMAT_TEXT)
        history_export_job(&grid, format == FORMAT_JSON, page->out);
    else if (!status && grid.ranks_with_history)
        history_print_job(&grid, (enum gauge_id)gauge, page);
    if (!status && !grid.ranks_with_history)
        print_absence("This job", file, format, page);
    g_free(grid.cells);
    return status;
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    static const char *const formats[] = {
        [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_CSV] = "csv"};
    const struct request *request = context;
    const struct page page = page_of(stdout);
    size_t format;
    if (command_choose_format(request->format, NULL, formats, COUNT_OF(formats), &format))
        return STATUS_BAD_INPUT;
    if (request->rank && request->metric)
        return status_fail(STATUS_BAD_INPUT,
                           "--metric is for the map of all ranks; --rank shows every metric");
    enum status status = request->rank ? show_rank(file, request->rank, format, &page)
                                       : show_job(file, request->metric, format, &page);
    if (!status && format == FORMAT_TEXT)
        caveats_print(profile_file_profile(file), name, &page);
    return status;
}

int history_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &request.rank, "Show each bin of rank N", "N"},
        {"metric", 'm', 0, G_OPTION_ARG_FILENAME, &request.metric,
         "Map useful_time, the default, or mpi_time, resident or another", "METRIC"},
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &request.format, "text, the default, json or csv",
         "FORMAT"},
        {0},
    };
    return command_show("Shows how the run changed over time: MPI time, calls, bytes, memory and\n"
                        "file I/O.",
                        entries, argc, argv, show, &request);
}
