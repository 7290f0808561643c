/* h5-report export: a profile in a form that other programs read. */
#include "core/settings.h"
#include "io/export/cali.h"
#include "io/export/csv.h"
#include "io/export/folded.h"
#include "io/export/hatchet.h"
#include "io/export/json.h"
#include "io/export/perfetto.h"
#include "io/otf2/trace.h"
#include "tools/html/html.h"
#include "tools/viewer/command.h"
#include "tools/viewer/digests.h"
#include "tools/viewer/views/views.h"

/* What a format takes besides one profile. */
enum { TAKES_RANK = 1, TAKES_METRIC = 2, TAKES_SEVERAL = 4, TAKES_PART = 8, TAKES_RECORDED = 16 };
enum { TAKES_RANKS = 1 << 8, TAKES_FOLDER = 1 << 9, TAKES_PER_RANK = 1 << 10 };

#ifndef PMPIPROF_OTF2
enum status export_otf2(const struct export_request *request)
{
    (void)request;
    return status_fail(STATUS_BAD_INPUT,
                       "this h5-report was built without libotf2. Configure it with "
                       "-DPMPIPROF_OTF2=ON, or try --format perfetto");
}
#endif

static const struct format {
    const char *name;
    enum status (*write)(const struct export_request *request);
    unsigned takes;
    const char *help;
} formats[] = {
    {"json", export_json, TAKES_RANK, "Everything in the profile, at full precision"},
    {"html", export_html, TAKES_SEVERAL | TAKES_RECORDED,
     "One page for a browser; of several profiles, their diff or scaling"},
    {"csv", export_csv, TAKES_RANK, "One line for each node, for a spreadsheet"},
    {"folded", export_folded, TAKES_RANK | TAKES_METRIC | TAKES_RECORDED,
     "Stacks for flame graph tools and speedscope"},
    {"hatchet", export_hatchet, TAKES_RANK, "For from_caliper() of Hatchet and Thicket"},
    {"cali", export_cali, TAKES_RANK | TAKES_PER_RANK,
     "Caliper's own format, for cali-query, Hatchet and Thicket"},
    {"perfetto", export_perfetto, TAKES_RANK | TAKES_RANKS | TAKES_PART,
     "The timeline of a run with --trace, for Perfetto"},
    {"otf2", export_otf2, TAKES_RANK | TAKES_RANKS | TAKES_FOLDER,
     "The timeline as an OTF2 trace: -o FOLDER gives FOLDER/traces.otf2"},
};

struct job {
    const struct format *format;
    struct export_request request;
    char *ranks, *from, *to; /* as typed */
};

static char *describe(void)
{
    GString *text = g_string_new("Writes a profile for other programs. The formats:\n");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        g_string_append_printf(text, "\n  %-9s %s", formats[i].name, formats[i].help);
    return g_string_free(text, FALSE);
}

static enum status choose_format(const char *word, const char *output, const struct format **format)
{
    const char *names[COUNT_OF(formats)];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        names[i] = formats[i].name;
    size_t index;
    enum status status = command_choose_format(word, output, names, COUNT_OF(names), &index);
    *format = &formats[index];
    return status;
}

static enum status check_request(const struct job *job)
{
    const char *refused = NULL;
    if (job->request.rank != ALL_RANKS && !(job->format->takes & TAKES_RANK))
        refused = "--rank";
    if (job->request.metric && !(job->format->takes & TAKES_METRIC))
        refused = "--metric";
    if (job->request.recorded && !(job->format->takes & TAKES_RECORDED))
        refused = "--recorded, since it has the nodes as recorded anyway";
    if (job->request.per_rank && !(job->format->takes & TAKES_PER_RANK))
        refused = "--per-rank";
    if (job->request.force && !(job->format->takes & TAKES_SEVERAL))
        refused = "--force";
    if ((job->from || job->to) && !(job->format->takes & TAKES_PART))
        refused = "--from or --to";
    if (job->ranks && !(job->format->takes & TAKES_RANKS))
        refused = "--ranks";
    if (job->request.count > 1 && !(job->format->takes & TAKES_SEVERAL))
        refused = "several profiles. To write to a file, name it with --output";
    if (refused)
        return status_fail(STATUS_BAD_INPUT, "the format %s does not take %s", job->format->name,
                           refused);
    return STATUS_OK;
}

static enum status read_seconds(const char *option, char *text, uint64_t *nanoseconds)
{
    if (!text)
        return STATUS_OK;
    char *end;
    double seconds = g_ascii_strtod(g_strstrip(text), &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= 1e9))
        return status_fail(STATUS_BAD_INPUT, "%s takes seconds, such as 2.5, not '%.64s'", option,
                           text);
    *nanoseconds = (uint64_t)(seconds * 1e9 + 0.5);
    return STATUS_OK;
}

/* The part of a timeline to export. */
static enum status choose_part(struct job *job)
{
    struct export_request *request = &job->request;
    request->ranks = job->ranks;
    request->to = UINT64_MAX;
    if (job->ranks && (!*g_strstrip(job->ranks) || !settings_is_rank_list(job->ranks)))
        return status_fail(STATUS_BAD_INPUT, "--ranks takes a list such as 0-3,17, not '%.64s'",
                           job->ranks);
    enum status status = read_seconds("--from", job->from, &request->from);
    if (!status)
        status = read_seconds("--to", job->to, &request->to);
    if (!status && request->from > request->to)
        return status_fail(STATUS_BAD_INPUT, "--from %s is after --to %s", job->from, job->to);
    return status;
}

static enum status write_format(FILE *out, void *context)
{
    struct job *job = context;
    job->request.out = out;
    return job->format->write(&job->request);
}

static enum status write_folder(struct job *job, const char *folder)
{
    if (!folder || !*folder || strcmp(folder, "-") == 0)
        return status_fail(STATUS_BAD_INPUT,
                           "the format %s has several files. Name a folder with --output",
                           job->format->name);
    job->request.folder = folder;
    return job->format->write(&job->request);
}

static enum status open_and_write(struct job *job, const char *output)
{
    struct export_request *request = &job->request;
    enum status status = check_request(job);
    request->files = g_new0(struct profile_file *, request->count);
    for (size_t i = 0; !status && i < request->count; i++) {
        status = command_spare_input(request->names[i], output);
        if (!status)
            status = command_open(request->names[i], &request->files[i]);
    }
    if (!status)
        status = job->format->takes & TAKES_FOLDER ? write_folder(job, output)
                                                   : command_write(output, write_format, job);
    for (size_t i = 0; i < request->count && request->files[i]; i++)
        profile_file_close(request->files[i]);
    g_free(request->files);
    return status;
}

int export_main(int argc, char **argv)
{
    g_autofree char *format = NULL, *output = NULL, *rank = NULL, *metric = NULL;
    g_autofree char *ranks = NULL, *from = NULL, *to = NULL;
    g_autofree char *description = describe();
    gboolean force = FALSE, recorded = FALSE, per_rank = FALSE;
    const GOptionEntry options[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format,
         "The format; by default the ending of FILE, or json", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to FILE, not to standard output",
         "FILE"},
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &rank, "Only rank N", "N"},
        {"per-rank", 0, 0, G_OPTION_ARG_NONE, &per_rank,
         "In cali, a record for each rank, not statistics over ranks", NULL},
        {"metric", 'm', 0, G_OPTION_ARG_FILENAME, &metric,
         "The metric, for a format that holds only one", "METRIC"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Compare profiles that would be refused", NULL},
        {"recorded", 0, 0, G_OPTION_ARG_NONE, &recorded,
         "In folded and html, the nodes as recorded, not the call tree", NULL},
        {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &ranks,
         "Of a timeline, only these ranks, such as 0-3,17", "RANKS"},
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "Of a timeline, only what follows this time",
         "SECONDS"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Of a timeline, only what precedes this time",
         "SECONDS"},
        {0},
    };
    const struct usage usage = {"PROFILE...", 1, 0, description, options, NULL};
    enum status status = command_parse(&usage, &argc, argv);
    struct job job = {.ranks = ranks,
                      .from = from,
                      .to = to,
                      .request = {.names = argv + 1,
                                  .count = (size_t)argc - 1,
                                  .rank = ALL_RANKS,
                                  .metric = metric,
                                  .force = force,
                                  .per_rank = per_rank,
                                  .recorded = recorded}};
    if (!status)
        status = choose_format(format, output, &job.format);
    if (!status)
        status = command_number("--rank", rank, 0, &job.request.rank);
    if (!status)
        status = choose_part(&job);
    g_autoptr(GPtrArray) profiles = NULL;
    if (!status && job.format->takes & TAKES_SEVERAL) {
        status = digests_choose(argv + 1, job.request.count, !force, &profiles);
        job.request.names = (char **)profiles->pdata;
        job.request.count = profiles->len;
    }
    if (!status)
        status = open_and_write(&job, output);
    return command_exit(status);
}
