/* The public functions that steer the profiler, and the words for its errors. */
#include "core/event/threads.h"
#include "core/run/run.h"
#include "libpmpi/api/configure.h"
#include "libpmpi/include/pmpiprof.h"
#include "libpmpi/job/job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static THREAD_LOCAL char *detail;

EXPORT const char *pmpiprof_error_string(int code)
{
    static const char *const texts[] = {
        [PMPIPROF_SUCCESS] = "success",
        [PMPIPROF_ERROR_NAME] = "the name is null, empty, or not free for this use",
        [PMPIPROF_ERROR_NOT_OPEN] = "there is nothing of the kind to end",
        [PMPIPROF_ERROR_FINALIZED] = "the profile is already made",
        [PMPIPROF_ERROR_LIMIT] = "a limit was reached",
        [PMPIPROF_ERROR_ARGUMENT] = "an argument is null or out of range",
        [PMPIPROF_ERROR_SETTING] = "a setting is malformed, unknown or has a bad value",
        [PMPIPROF_ERROR_STATE] = "it is too early or too late for this",
        [PMPIPROF_ERROR_SYSTEM] = "a file could not be written",
    };
    return code >= 0 && code < (int)COUNT_OF(texts) ? texts[code] : "not an error code of pmpiprof";
}

EXPORT const char *pmpiprof_error_detail(void)
{
    return detail ? detail : "";
}

/* Keeps the message apart from the profiler's own, which any call may replace. */
static int conclude(int code)
{
    int saved_errno = errno;
    const char *text = code == PMPIPROF_ERROR_FINALIZED || code == PMPIPROF_ERROR_ARGUMENT
                           ? pmpiprof_error_string(code)
                           : status_message();
    free(detail);
    detail = code ? strdup(text) : NULL;
    errno = saved_errno;
    return code;
}

static int set_paused(void (*set)(bool), bool paused)
{
    if (recorder_stopped())
        return PMPIPROF_ERROR_FINALIZED;
    set(paused);
    return PMPIPROF_SUCCESS;
}

EXPORT int pmpiprof_pause(void)
{
    return set_paused(run_set_paused, true);
}

EXPORT int pmpiprof_resume(void)
{
    return set_paused(run_set_paused, false);
}

EXPORT int pmpiprof_thread_pause(void)
{
    return set_paused(thread_set_paused, true);
}

EXPORT int pmpiprof_thread_resume(void)
{
    return set_paused(thread_set_paused, false);
}

EXPORT int pmpiprof_configure(const char *settings)
{
    return conclude(settings ? configure(NULL, settings) : PMPIPROF_ERROR_ARGUMENT);
}

EXPORT int pmpiprof_flush(void)
{
    if (recorder_stopped())
        return conclude(PMPIPROF_ERROR_FINALIZED);
    enum status status = job_flush();
    if (status == STATUS_OK)
        return conclude(PMPIPROF_SUCCESS);
    return conclude(status == STATUS_BAD_INPUT ? PMPIPROF_ERROR_STATE : PMPIPROF_ERROR_SYSTEM);
}
