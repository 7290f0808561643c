#include "libpmpi/api/configure.h"

#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "core/settings_value.h"
#include "libpmpi/include/pmpiprof.h"
#include "libpmpi/job/facts.h"
#include "libpmpi/job/job.h"
#include "libpmpi/job/plan.h"

#include <pthread.h>
#include <string.h>

static enum status check_deadline(const struct setting *setting)
{
    if (setting->deadline != UNTIL_THE_END && job_has_started())
        return status_fail(STATUS_BAD_INPUT, "%s cannot change after MPI_Init", setting->name);
    if (setting->deadline == UNTIL_FIRST_EVENT && recorder_started())
        return status_fail(STATUS_BAD_INPUT, "%s cannot change once something is recorded",
                           setting->name);
    return STATUS_OK;
}

static int change(const char *name, const char *text)
{
    static struct settings changed; /* too large for a small thread's stack */
    const struct settings *present = recorder_settings();
    changed = *present;
    if (name ? settings_set(&changed, name, text) : settings_apply_strictly(&changed, text))
        return PMPIPROF_ERROR_SETTING;
    for (size_t i = 0; i < settings_count; i++)
        if (setting_differs(&settings_table[i], present, &changed) &&
            check_deadline(&settings_table[i]))
            return PMPIPROF_ERROR_STATE;
    bool moves = strcmp(present->output, changed.output) != 0 ||
                 strcmp(present->archive, changed.archive) != 0 ||
                 present->archive_only != changed.archive_only;
    recorder_change_settings(&changed);
    if (moves)
        plan_update();
    if (job_has_started())
        facts_record_settings(&changed);
    return PMPIPROF_SUCCESS;
}

struct request {
    const char *name, *text;
    int code;
};

static void serve(void *context)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct request *request = context;
    if (recorder_stopped()) {
        status_fail(STATUS_BAD_INPUT, "the profile is already made");
        request->code = PMPIPROF_ERROR_FINALIZED;
        return;
    }
    pthread_mutex_lock(&lock);
    request->code = change(request->name, request->text);
    pthread_mutex_unlock(&lock);
}

int configure(const char *name, const char *text)
{
    struct request request = {name, text, 0};
    own_stack_run(serve, &request);
    return request.code;
}
