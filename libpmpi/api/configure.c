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
    bool moves = strcmp(present->output, changed.output) != 0;
    recorder_change_settings(&changed);
    if (moves)
        plan_update();
    if (job_has_started())
        facts_record_settings(&changed);
    return PMPIPROF_SUCCESS;
}

static int change_in_time(const char *name, const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (recorder_stopped()) {
        status_fail(STATUS_BAD_INPUT, "the profile is already made");
        return PMPIPROF_ERROR_FINALIZED;
    }
    pthread_mutex_lock(&lock);
    int code = change(name, text);
    pthread_mutex_unlock(&lock);
    return code;
}

struct request {
    const char *name, *text;
    int code;
};

static void serve(void *context)
{
    struct request *request = context;
    request->code = change_in_time(request->name, request->text);
}

int configure(const char *name, const char *text)
{
    struct request request = {name, text, 0};
    own_stack_run(serve, &request);
    return request.code;
}
