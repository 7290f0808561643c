#include "tools/fleet/command.h"

#include "tools/fleet/print.h"
#include "tools/viewer/command.h"
#include "tools/viewer/digests.h"

#include <math.h>

enum { DAY = 24 * 60 * 60 };

static const char *const format_names[] = {"text", "html", "json"};
static enum status (*const formats[])(FILE *out, void *report) = {
    fleet_print_text, fleet_print_html, fleet_print_json};

struct request {
    const char *output;
    size_t format;
    int32_t top;
    struct period period;
    gboolean afresh;
};

/* A null `text` leaves `*time` as it is. */
static enum status read_day(const char *option, char *text, double offset, double *time)
{
    if (!text)
        return STATUS_OK;
    char *midnight = g_strconcat(g_strdelimit(g_strstrip(text), "/", '-'), "T00:00:00Z", NULL);
    *time = fleet_parse_date(midnight) + offset;
    g_free(midnight);
    if (isnan(*time))
        return status_fail(STATUS_BAD_INPUT, "%s takes a day such as 2025-03-31, not '%.64s'",
                           option, text);
    return STATUS_OK;
}

static enum status show(const struct request *request, GArray *jobs, const char *name)
{
    struct fleet fleet;
    fleet_make(&fleet, jobs, request->period);
    enum status status;
    if (fleet.jobs->len)
        status = command_write(request->output, formats[request->format],
                               &(struct fleet_report){&fleet, name, (unsigned)request->top});
    else if (!(status = jobs_report_faults(jobs)))
        status = status_fail(STATUS_BAD_INPUT, "no job of %s started on those days", name);
    fleet_clear(&fleet);
    return status;
}

static enum status read_and_show(const struct request *request, char **names, size_t count)
{
    g_autoptr(GArray) jobs = jobs_list(names, count);
    enum status status = jobs_spare(jobs, request->output);
    if (status)
        return status;
    digests_read(jobs, request->afresh);
    g_autoptr(GString) name = g_string_new(names[0]);
    if (count > 1)
        g_string_append_printf(name, " and %zu more", count - 1);
    return show(request, jobs, name->str);
}

int fleet_main(int argc, char **argv)
{
    g_autofree char *format = NULL, *output = NULL, *top = NULL, *since = NULL, *until = NULL;
    struct request request = {.top = 10, .period = {-INFINITY, INFINITY}};
    gboolean all = FALSE;
    const GOptionEntry options[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format,
         "text, html or json; by default the ending of FILE, or text", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to FILE, not to standard output",
         "FILE"},
        {"since", 0, 0, G_OPTION_ARG_FILENAME, &since, "Only jobs from this day on, in UTC", "DAY"},
        {"until", 0, 0, G_OPTION_ARG_FILENAME, &until, "Only jobs up to and on this day", "DAY"},
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &top, "Show N entries of each list, not 10", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &all, "Show every entry", NULL},
        {"afresh", 0, 0, G_OPTION_ARG_NONE, &request.afresh,
         "Judge each job again, by the rules of this release", NULL},
        {0},
    };
    const struct usage usage = {
        .operands = "FOLDER...",
        .least = 1,
        .description =
            "Shows where the jobs of an archive lose core-hours, which are most worth a\n"
            "look, which programs got slower, and which hosts are slow. A job that\n"
            "cannot be read is named and skipped.",
        .options = options};
    enum status status = command_parse(&usage, &argc, argv);
    request.output = output;
    if (!status)
        status = command_choose_format(format, output, format_names, COUNT_OF(format_names),
                                       &request.format);
    if (!status)
        status = command_number("--top", top, 1, &request.top);
    request.top = all ? INT32_MAX : request.top;
    if (!status)
        status = read_day("--since", since, 0, &request.period.from);
    if (!status)
        status = read_day("--until", until, DAY, &request.period.to);
    return command_exit(status ? status : read_and_show(&request, argv + 1, (size_t)argc - 1));
}
