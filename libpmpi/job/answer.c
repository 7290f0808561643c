#include "libpmpi/job/answer.h"

#include "core/live/format.h"
#include "core/record/recorder.h"
#include "libpmpi/job/guest.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_WARNINGS = 8, WARNING_SIZE = 320 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char warnings[MOST_WARNINGS][WARNING_SIZE];
static _Atomic int warning_count;
static char job_id[JOB_ID_SIZE];

static bool is_kept(const char *text)
{
    for (int i = 0; i < warning_count; i++)
        if (strcmp(warnings[i], text) == 0)
            return true;
    return false;
}

void answer_warn(const char *format, ...)
{
    char text[WARNING_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    recorder_warn("%s", text);
    /* The profile has it in any case, and a forked process may find the lock held for good. */
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    if (warning_count < MOST_WARNINGS && !is_kept(text)) {
        memcpy(warnings[warning_count], text, sizeof text);
        warning_count++;
    }
    pthread_mutex_unlock(&lock);
}

void answer_at_start(const char *job, int rank)
{
    static struct settings scratch; /* too large for a small thread's stack */
    static struct settings_problems own;
    const struct settings *settings = recorder_settings();
    snprintf(job_id, sizeof job_id, "%s", job);
    if (rank != 0 || !settings_only_archives(settings))
        return;
    settings_apply_environment(&scratch, &own);
    for (int i = 0; i < own.count; i++)
        guest_say("%s", own.text[i]);
    if (own.may_be_opt_out)
        guest_say("this job is profiled and filed in %s, with archive_readers=%s. To opt out, set "
                  "PMPIPROF_ENABLE=off",
                  settings->archive, settings->archive_readers);
}

void answer_at_end(bool filed)
{
    if (!warning_count || !settings_only_archives(recorder_settings()))
        return;
    for (int i = 0; i < warning_count; i++)
        guest_say("%s", warnings[i]);
    char quoted[PATH_MAX];
    guest_quote(quoted, sizeof quoted, recorder_settings()->archive);
    if (filed)
        guest_say("the profile is %s/*/*/*/*-%s.h5", quoted, job_id);
}
