#include "libpmpi/job/signpost.h"

#include "core/live/store.h"
#include "core/record/recorder.h"
#include "io/spool/live_file.h"

#include <stdio.h>
#include <unistd.h>

static char path[PATH_MAX]; /* empty if there is none */

void signpost_put(const char *folder, const char *job, int rank)
{
    signpost_remove();
    const struct settings *settings = recorder_settings();
    struct phrase live = store_folder();
    if (!live.length || !settings_archives(settings) || settings_only_archives(settings))
        return;
    char name[LIVE_NAME_SIZE];
    int length = snprintf(path, sizeof path, "%.*s/%s" LIVE_SIGNPOST_SUFFIX, (int)live.length,
                          live.start, live_name(name, job, rank));
    if (length >= PATH_MAX || symlink(folder, path) != 0)
        path[0] = '\0';
}

void signpost_remove(void)
{
    if (*path)
        unlink(path);
    path[0] = '\0';
}
