#include "tools/archive/archive.h"

#include "core/settings.h"
#include "tools/archive/filing.h"
#include "tools/archive/sweep.h"
#include "tools/archive/work.h"
#include "tools/recover/survey.h"
#include "tools/viewer/command.h"

enum { USUAL_PATIENCE_MINUTES = 60 };

struct request {
    char *archive, *live_dir, *patience;
    gboolean remove;
};

/* The options are read as the settings of their names are. */
static enum status read_settings(const struct request *request, struct settings *settings)
{
    settings_load(settings, &(struct settings_problems){0});
    if ((request->archive && settings_set(settings, "archive", request->archive)) ||
        (request->live_dir && settings_set(settings, "live_dir", request->live_dir)))
        return status_fail(STATUS_BAD_INPUT, "%s", status_message());
    if (request->archive && !settings_archives(settings))
        return status_fail(STATUS_BAD_INPUT, "--archive takes a folder, not '%s'",
                           request->archive);
    if (request->live_dir && !g_file_test(settings->live_dir, G_FILE_TEST_IS_DIR))
        return status_fail(STATUS_BAD_INPUT, "--live-dir %s is not a folder", settings->live_dir);
    return STATUS_OK;
}

static int file_each(char **names, const char *archive, bool remove)
{
    int worst = 0;
    for (; *names; names++) {
        enum status status = filing_file(*names, archive);
        if (!status && remove)
            work_remove(*names);
        if (status)
            worst = command_exit(status);
    }
    return worst;
}

static int serve(const struct request *request, char **names)
{
    g_autofree struct settings *settings = g_new(struct settings, 1);
    int32_t minutes = USUAL_PATIENCE_MINUTES;
    enum status status = read_settings(request, settings);
    if (!status)
        status = command_number("--patience", request->patience, 0, &minutes);
    if (status)
        return command_exit(status);
    const char *archive = request->archive ? settings->archive : NULL;
    if (*names)
        return file_each(names, archive, request->remove);
    const struct sweep_terms terms = {
        .live_dir = settings->live_dir,
        .archive = archive,
        .usual_archive = settings_archives(settings) ? settings->archive : NULL,
        .patience = 60 * (int64_t)minutes,
    };
    return sweep_host(&terms) ? 0 : 2;
}

int archive_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"archive", 0, 0, G_OPTION_ARG_FILENAME, &request.archive,
         "File the jobs there, not where their settings said", "FOLDER"},
        {"live-dir", 0, 0, G_OPTION_ARG_FILENAME, &request.live_dir,
         "The jobs' live_dir on this host, if it is not the setting's", "FOLDER"},
        {"patience", 0, 0, G_OPTION_ARG_FILENAME, &request.patience,
         "File a dead job without its other hosts after N minutes, not 60", "N"},
        {"remove", 0, 0, G_OPTION_ARG_NONE, &request.remove,
         "Remove the profile and raw data from each named folder once it is filed", NULL},
        {0},
    };
    const struct usage usage = {
        .operands = "[PROFILE]...",
        .description = "Files profiles in their archive. Without a PROFILE, files what the user's "
                       "dead jobs left on this host, as a batch system's epilogue does.",
        .options = entries};
    enum status status = command_parse(&usage, &argc, argv);
    int outcome = status ? command_exit(status) : serve(&request, argv + 1);
    g_free(request.archive);
    g_free(request.live_dir);
    g_free(request.patience);
    return outcome;
}
