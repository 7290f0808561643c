/* h5-report recover: turns what a job left in its folder into the profile and its reports. */
#include "io/profile_file.h"
#include "io/spool/folder.h"
#include "io/spool/spool.h"
#include "io/symbols.h"
#include "tools/recover/commands.h"
#include "tools/viewer/reports.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static enum status write_from_spool(const char *spool, const char *output, bool *complete)
{
    struct spool_reader *reader;
    struct profile *profile;
    enum status status = spool_open(spool, &reader, &profile);
    if (status)
        return status;
    *complete = profile_is_complete(profile);
    status = symbols_resolve(profile);
    if (!status)
        status = profile_file_write(output, profile, spool_ranks(reader));
    spool_close(reader);
    profile_destroy(profile);
    return status;
}

static enum status recover(const char *folder, bool quiet)
{
    g_autofree char *spool = g_build_filename(folder, FOLDER_SPOOL, NULL);
    g_autofree char *output = g_build_filename(folder, FOLDER_PROFILE, NULL);
    g_autofree char *note = g_build_filename(folder, FOLDER_NOTE, NULL);
    enum status status = STATUS_OK;
    bool complete = false;
    if (access(spool, F_OK) == 0)
        status = write_from_spool(spool, output, &complete);
    else if (access(output, F_OK) != 0)
        return status_fail(STATUS_BAD_INPUT, "%s has no %s and no %s", folder, FOLDER_SPOOL,
                           FOLDER_PROFILE);
    if (!status)
        status = reports_write(folder);
    if (status)
        return status;
    if (complete) {
        unlink(note);
        unlink(spool);
    }
    return reports_announce(folder, quiet);
}

static enum status recover_in_turn(const char *folder, bool quiet)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return status_fail(STATUS_SYSTEM, "cannot open %s: %s", folder, g_strerror(errno));
    /* Some file systems have no locks. Outputs appear by rename, so they are whole there too. */
    (void)flock(lock, LOCK_EX);
    enum status status = recover(folder, quiet);
    close(lock);
    return status;
}

int recover_main(int argc, char **argv)
{
    gboolean quiet = FALSE;
    const GOptionEntry entries[] = {
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Print only warnings and errors", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FOLDER");
    g_autoptr(GError) error = NULL;
    g_option_context_add_main_entries(context, entries, NULL);
    enum status status;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        status = status_fail(STATUS_BAD_INPUT, "%s", error->message);
    else if (argc != 2)
        status = status_fail(STATUS_BAD_INPUT, "recover takes one folder: the job's output");
    else
        status = recover_in_turn(argv[argc - 1], quiet);
    if (status)
        fprintf(stderr, "h5-report: %s\n", status_message());
    return status ? 2 : 0;
}
