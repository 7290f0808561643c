#include "tools/launcher/collect.h"

#include "core/settings.h"
#include "io/spool/collect.h"
#include "io/spool/strays.h"

#include <stdio.h>
#include <unistd.h>

static void complain(const char *message, void *host)
{
    fprintf(stderr, "pmpiprof: on %s, passed over %s\n", (const char *)host, message);
}

static enum status adopt_strays(const char *folder, const char *live_dir, const char *host)
{
    static struct adoption adoption;
    enum status status = strays_adopt(folder, live_dir, &adoption);
    if (*adoption.moved)
        fprintf(stderr, "pmpiprof: the earlier profile moved to %s\n", adoption.moved);
    if (*adoption.later)
        fprintf(stderr,
                "pmpiprof: on %s, a later job died before it could choose a folder other than %s. "
                "To keep its data, collect %s\n",
                host, folder, adoption.later);
    return status;
}

enum status collect_job(char **words)
{
    static struct settings settings;
    static struct settings_problems problems;
    static struct job_files files;
    static char host[HOST_SIZE];
    settings_load(&settings, &problems);
    gethostname(host, sizeof host - 1);
    const char *folder = words[0] ? words[0] : settings.output;
    if (!*folder || (words[0] && words[1]))
        return status_fail(STATUS_BAD_INPUT, "--collect takes one folder, the job's output, after "
                                             "all flags. Try: pmpiprof --collect run1");

    files = (struct job_files){.folder = folder, .complain = complain, .context = host};
    enum status status = adopt_strays(folder, settings.live_dir, host);
    if (status)
        return status;
    status = folder_read_note(folder, &files.note);
    /* A batch script may collect whether or not the job got to its end. */
    if (status == STATUS_SYSTEM && folder_has(folder, FOLDER_PROFILE)) {
        if (!settings.quiet)
            fprintf(stderr, "pmpiprof: %s is complete, so there is nothing to collect\n", folder);
        return STATUS_OK;
    }
    if (status)
        return status_fail(
            status, "%s is not the output of an unfinished job: %s%s", folder, status_message(),
            *settings.live_dir ? "" : ". If the job had a --live-dir, give that before --collect");
    size_t count = 0;
    status = job_files_find(&files, settings.live_dir);
    if (!status)
        status = job_files_collect(&files, &count);
    job_files_close(&files);
    if (!status && !settings.quiet)
        fprintf(stderr, "pmpiprof: on %s, collected %zu of %d ranks into %s\n", host, count,
                files.note.ranks, folder);
    return status;
}
