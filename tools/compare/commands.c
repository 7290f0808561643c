#include "tools/compare/commands.h"

#include "tools/compare/print.h"
#include "tools/viewer/command.h"
#include "tools/viewer/digests.h"

#include <math.h>

struct request {
    char *format;
    gboolean all, force;
    bool json;
    GPtrArray *archived; /* the profiles' names, if the view takes archives */
    size_t count;
    struct profile_file **files;
    struct run *runs;
};

static enum status parse(struct request *request, struct usage usage, int argc, char **argv)
{
    static const char *const formats[] = {"text", "json"};
    const GOptionEntry options[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &request->format, "text (the default) or json",
         "FORMAT"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &request->all, "Show every row", NULL},
        {"force", 0, 0, G_OPTION_ARG_NONE, &request->force,
         "Compare profiles that would be refused", NULL},
        {0},
    };
    usage.more_options = options;
    size_t format = 0;
    enum status status = command_parse(&usage, &argc, argv);
    if (!status)
        status = command_choose_format(request->format, NULL, formats, COUNT_OF(formats), &format);
    request->json = format == 1;
    char **names = argv + 1;
    size_t count = (size_t)argc - 1;
    if (!status && !usage.most) {
        status = digests_choose(names, count, !request->force, &request->archived);
        names = (char **)request->archived->pdata;
        count = request->archived->len;
    }
    request->files = g_new0(struct profile_file *, count);
    request->runs = g_new0(struct run, count);
    for (size_t i = 0; !status && i < count; i++) {
        status = command_open(names[i], &request->files[i]);
        if (!status)
            status = run_read(&request->runs[request->count++], names[i], request->files[i]);
    }
    return status;
}

static void clear(struct request *request)
{
    for (size_t i = 0; i < request->count; i++)
        profile_file_close(request->files[i]);
    g_free(request->files);
    g_free(request->runs);
    g_free(request->format);
    g_clear_pointer(&request->archived, g_ptr_array_unref);
}

struct suffix {
    const char *text;
    double factor;
};

static const struct suffix percent[] = {{"", 0.01}, {"%", 0.01}, {0}};
static const struct suffix seconds[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {0}};

/* A null `text` leaves `*value` as it is. */
static enum status read_amount(const char *option, const char *text, const struct suffix *suffixes,
                               double *value)
{
    if (!text)
        return STATUS_OK;
    g_autofree char *copy = g_strdup(text);
    char *end;
    double number = g_ascii_strtod(copy, &end);
    bool valid = end != copy && isfinite(number) && number >= 0;
    for (const struct suffix *suffix = suffixes; valid && suffix->text; suffix++) {
        if (g_ascii_strcasecmp(g_strstrip(end), suffix->text) == 0) {
            *value = number * suffix->factor;
            return STATUS_OK;
        }
    }
    return status_fail(STATUS_BAD_INPUT, "%s takes %s, not '%.64s'", option,
                       suffixes == percent ? "a percentage such as 10 or 2.5%"
                                           : "a time such as 0.5 or 20ms",
                       text);
}

static enum status show_diff(const struct request *request, struct diff_limits limits,
                             bool *regression)
{
    const struct page page = page_of(stdout);
    struct diff diff;
    enum status status = diff_make(&diff, request->runs, limits);
    if (!status && request->json) {
        diff_put_json(&(struct json_writer){.out = stdout}, NULL, &diff, SIZE_MAX);
        putchar('\n');
    } else if (!status) {
        diff_print(&diff, request->all, &page);
    }
    *regression = diff.regression;
    diff_clear(&diff);
    return status;
}

int diff_main(int argc, char **argv)
{
    g_autofree char *threshold = NULL, *share = NULL, *time = NULL;
    gboolean counts = FALSE;
    const GOptionEntry options[] = {
        {"threshold", 't', 0, G_OPTION_ARG_FILENAME, &threshold,
         "A run or node must change by this much (default 10)", "PERCENT"},
        {"min-share", 0, 0, G_OPTION_ARG_FILENAME, &share,
         "A node must also change by this much of the run (default 5)", "PERCENT"},
        {"min-time", 0, 0, G_OPTION_ARG_FILENAME, &time,
         "Any change must be this long (default 0.05)", "SECONDS"},
        {"counts", 0, 0, G_OPTION_ARG_NONE, &counts, "More calls or bytes are a regression too",
         NULL},
        {0},
    };
    const struct usage usage = {
        "OLD NEW", 2,
        2,         "Shows what changed between two runs. The exit status is 1 for a regression.",
        options,   NULL};
    struct request request = {0};
    struct diff_limits limits = DIFF_DEFAULT_LIMITS;
    bool regression = false;
    enum status status = parse(&request, usage, argc, argv);
    limits.counts = counts;
    limits.force = request.force;
    if (!status)
        status = read_amount("--threshold", threshold, percent, &limits.ratio);
    if (!status)
        status = read_amount("--min-share", share, percent, &limits.share);
    if (!status)
        status = read_amount("--min-time", time, seconds, &limits.nanoseconds);
    if (!status)
        status = show_diff(&request, limits, &regression);
    clear(&request);
    return status ? command_exit(status) : regression;
}

static enum status show_scaling(const struct request *request, struct scaling_options options)
{
    const struct page page = page_of(stdout);
    struct scaling scaling;
    enum status status = scaling_make(&scaling, request->runs, request->count, options);
    if (!status && request->json) {
        scaling_put_json(&(struct json_writer){.out = stdout}, NULL, &scaling, SIZE_MAX);
        putchar('\n');
    } else if (!status) {
        scaling_print(&scaling, request->all, &page);
    }
    scaling_clear(&scaling);
    return status;
}

int scaling_main(int argc, char **argv)
{
    g_autofree char *efficiency = NULL;
    gboolean strong = FALSE, weak = FALSE;
    const GOptionEntry options[] = {
        {"strong", 0, 0, G_OPTION_ARG_NONE, &strong, "The problem is fixed (the default)", NULL},
        {"weak", 0, 0, G_OPTION_ARG_NONE, &weak, "The problem grows with the ranks", NULL},
        {"efficiency", 'e', 0, G_OPTION_ARG_FILENAME, &efficiency,
         "Below this, a node has stopped scaling (default 70)", "PERCENT"},
        {0},
    };
    const struct usage usage = {
        "PROFILE...",
        1,
        0,
        "Shows speed-up and efficiency over numbers of ranks, and what stops scaling.",
        options,
        NULL};
    struct request request = {0};
    struct scaling_options chosen = SCALING_DEFAULT_OPTIONS;
    enum status status = parse(&request, usage, argc, argv);
    chosen.weak = weak;
    chosen.force = request.force;
    if (!status && strong && weak)
        status = status_fail(STATUS_BAD_INPUT, "give --strong or --weak, not both");
    if (!status)
        status = read_amount("--efficiency", efficiency, percent, &chosen.efficiency);
    if (!status && chosen.efficiency > 1)
        status = status_fail(STATUS_BAD_INPUT, "--efficiency is at most 100");
    if (!status)
        status = show_scaling(&request, chosen);
    clear(&request);
    return command_exit(status);
}
