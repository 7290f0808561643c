/* h5-report status: where the ranks of a job are now. Changes nothing in the job's folder. */
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/recover/commands.h"
#include "tools/recover/whereabouts.h"
#include "tools/viewer/command.h"

#include <unistd.h>

struct options {
    gboolean all, watch;
    char *save, *live_dir;
    int32_t interval, patience; /* in seconds */
};

/* Launchers end a job when one of its ranks dies, and not every rank gets to leave a sign. */
static bool has_probably_ended(const struct survey *survey)
{
    for (unsigned i = 0; survey->state == JOB_ELSEWHERE && i < survey->sightings->len; i++) {
        const struct sighting *seen = &g_array_index(survey->sightings, struct sighting, i);
        if (seen->life == LIFE_ENDED && !seen->finished)
            return true;
    }
    return false;
}

static void print_heading(const struct survey *survey, const struct page *page)
{
    static const char *const states[] = {[JOB_ENDED] = "has ended without a complete profile",
                                         [JOB_RUNNING] = "is running",
                                         [JOB_ELSEWHERE] = "was started on host "};
    const char *program = profile_fact_text(survey->profile, FACT_RUN, "program");
    const struct job_note *note = &survey->files.note;
    page_styled(page, STYLE_STRONG, "%s: %s with %s %s%s%s", survey->files.folder,
                *program ? program : "a job", units_counted((uint64_t)note->ranks, "rank").text,
                states[survey->state], survey->state == JOB_ELSEWHERE ? note->host : "",
                has_probably_ended(survey) ? ", and has probably ended: a rank has died" : "");
}

static bool has_ended(const struct survey *survey)
{
    return survey->state == JOB_ENDED || has_probably_ended(survey);
}

static void print_status(const struct survey *survey, const struct options *options,
                         const struct page *page)
{
    print_heading(survey, page);
    whereabouts_print_knot(survey, options->patience * UINT64_C(1000000000), options->all, page);
    whereabouts_print_groups(survey, options->all, page);
    whereabouts_print_missing(survey, page);
    if (survey->complaints->len || has_ended(survey))
        page_blank(page);
    whereabouts_print_complaints(survey, page);
    if (has_ended(survey)) {
        g_autofree char *quoted = text_quote(survey->files.folder);
        page_line(page, "To make its profile, run: h5-report recover %s", quoted);
    } else if (survey->state == JOB_ELSEWHERE && options->watch) {
        page_blank(page);
        page_note(page, "If every rank is killed outright, that shows here only after --collect.");
    }
}

static enum status look(const char *folder, const struct options *options, bool *ended)
{
    const struct page page = page_of(stdout);
    g_autofree char *scratch = options->save ? g_path_get_dirname(options->save) : NULL;
    struct survey survey;
    enum status status = survey_open(&survey, folder, options->live_dir);
    if (!status)
        status = survey_take(&survey, NULL, scratch);
    if (!status) {
        *ended = has_ended(&survey);
        if (options->watch && isatty(STDOUT_FILENO))
            fputs("\033[H\033[2J", stdout);
        print_status(&survey, options, &page);
        if (options->save)
            status = survey_write(&survey, options->save);
    }
    survey_clear(&survey);
    return status;
}

static bool has_finished(const char *folder)
{
    return !folder_has(folder, FOLDER_NOTE) && folder_has(folder, FOLDER_PROFILE);
}

static enum status look_unless_finished(const char *folder, const struct options *options,
                                        bool *ended)
{
    const struct page page = page_of(stdout);
    g_autofree char *quoted = text_quote(folder);
    bool spooled = folder_has(folder, FOLDER_SPOOL);
    if (!spooled && !has_finished(folder)) {
        enum status status = look(folder, options, ended);
        /* The job may finish at any moment. */
        if (!status || !has_finished(folder))
            return status;
    }
    *ended = true;
    if (options->save)
        return status_fail(STATUS_BAD_INPUT, "%s has finished, so there is no snapshot to save",
                           folder);
    if (spooled)
        page_line(&page,
                  "%s: the job has finished. If no profile appears, run: h5-report recover %s",
                  folder, quoted);
    else
        page_line(&page, "%s: the job has finished. Try: h5-report %s", folder, quoted);
    return STATUS_OK;
}

static enum status watch(const char *folder, struct options *options)
{
    bool ended = false;
    enum status status = look_unless_finished(folder, options, &ended);
    while (!status && options->watch && !ended && fflush(stdout) == 0) {
        sleep((unsigned)options->interval);
        putchar('\n');
        if (has_finished(folder) || folder_has(folder, FOLDER_SPOOL))
            g_clear_pointer(&options->save, g_free);
        status = look_unless_finished(folder, options, &ended);
    }
    return status;
}

int status_main(int argc, char **argv)
{
    struct options options = {.interval = 2, .patience = 1};
    g_autofree char *interval = NULL, *patience = NULL;
    const GOptionEntry entries[] = {
        {"watch", 'w', 0, G_OPTION_ARG_NONE, &options.watch, "Look again until the job ends", NULL},
        {"interval", 0, 0, G_OPTION_ARG_FILENAME, &interval, "Between looks (default 2)",
         "SECONDS"},
        {"patience", 0, 0, G_OPTION_ARG_FILENAME, &patience,
         "A shorter wait is not a deadlock (default 1)", "SECONDS"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &options.all, "Show every place, peer and tag", NULL},
        {"save", 0, 0, G_OPTION_ARG_FILENAME, &options.save, "Write the profile so far", "FILE"},
        SURVEY_LIVE_DIR_OPTION(&options.live_dir),
        {0},
    };
    const struct usage usage = {
        .operands = "FOLDER",
        .least = 1,
        .most = 1,
        .description = "Shows where the ranks of a running or dead job are, and names a deadlock.",
        .options = entries};
    enum status status = command_parse(&usage, &argc, argv);
    if (!status)
        status = command_number("--interval", interval, 1, &options.interval);
    if (!status)
        status = command_number("--patience", patience, 1, &options.patience);
    if (!status)
        status = survey_expand_live_dir(&options.live_dir);
    if (!status)
        status = watch(argv[1], &options);
    g_free(options.save);
    g_free(options.live_dir);
    return command_exit(status);
}
