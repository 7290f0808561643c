/* h5-report devices: GPUs and their streams, kernels, copies, and the host's calls. */
#include "io/gaps.h"
#include "io/rank_view.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/device_tables.h"
#include "tools/viewer/views/views.h"

enum { USUAL_ROWS = 10 };

enum { FORMAT_TEXT, FORMAT_JSON };
static const char *const formats[] = {[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json"};

struct request {
    char *format, *rank, *top;
    gboolean all;
};

static void print_tables(const struct device_tables *tables, size_t format)
{
    const struct page page = page_of(stdout);
    if (format == FORMAT_JSON)
        device_tables_print_json(tables, stdout);
    else
        device_tables_print(tables, &page);
}

static enum status show_rank(struct profile_file *file, int32_t rank, unsigned rows, size_t format)
{
    struct rank_view view = {0};
    enum status status = rank_view_find(&view, file, rank);
    if (!status) {
        struct device_tables tables;
        device_tables_of_rank(&tables, &view.profile, &view.rank, rows);
        print_tables(&tables, format);
        device_tables_clear(&tables);
    }
    rank_view_clear(&view);
    return status;
}

static enum status show_job(struct profile_file *file, unsigned rows, size_t format)
{
    struct device_tables tables;
    enum status status = device_tables_read(&tables, file, rows);
    if (!status)
        print_tables(&tables, format);
    device_tables_clear(&tables);
    return status;
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct request *request = context;
    size_t format;
    if (command_choose_format(request->format, NULL, formats, COUNT_OF(formats), &format))
        return STATUS_BAD_INPUT;
    if (format == FORMAT_JSON && profile_is_imported(profile_file_profile(file)))
        return status_fail(STATUS_BAD_INPUT,
                           "%s is a .cali file, which does not hold GPUs or their streams. The "
                           "JSON export has the work on them",
                           name);
    int32_t rank = 0, rows = request->all || format == FORMAT_JSON ? INT32_MAX : USUAL_ROWS;
    if (command_number("--top", request->top, 1, &rows) ||
        command_number("--rank", request->rank, 0, &rank))
        return STATUS_BAD_INPUT;
    enum status status = request->rank ? show_rank(file, rank, (unsigned)rows, format)
                                       : show_job(file, (unsigned)rows, format);
    const struct page page = page_of(stdout);
    if (!status && format == FORMAT_TEXT)
        caveats_print(profile_file_profile(file), name, &page);
    return status;
}

int devices_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &request.format, "text, the default, or json",
         "FORMAT"},
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &request.rank, "Only the work of rank N", "N"},
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &request.top, "Show N rows of each table, not 10",
         "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &request.all, "Show every row", NULL},
        {0},
    };
    return command_show(
        "Shows how busy each GPU and stream was, the kernels and copies with the lines\n"
        "that launched them, and what the GPU did while the host was in its runtime.",
        entries, argc, argv, show, &request);
}
