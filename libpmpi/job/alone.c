#include "libpmpi/job/alone.h"

#include "core/event/threads.h"
#include "core/record/forks.h"
#include "core/run/run.h"
#include "libpmpi/job/helper.h"
#include "libpmpi/job/loading.h"
#include "libpmpi/job/output.h"
#include "libpmpi/job/rescue.h"
#include "libpmpi/job/signpost.h"

#include <errno.h>
#include <string.h>

static bool very_process;

void alone_start_sampling(void)
{
    settings_alone(&very_process);
    if (very_process && recorder_settings()->sample)
        thread_get();
}

bool alone_is_very_process(void)
{
    return very_process;
}

bool alone_has_profile(struct launch *launch)
{
    bool has_data = run_has_regions() || (loading_was_bypassed() && recorder_started());
    if (!(has_data || very_process) || !recorder_settings()->enable)
        return false;
    *launch = launch_find();
    /* The child is the rank, and has all that was recorded before the fork. */
    if (forks_child_took_over() && !launch->key_is_local)
        return false;
    launch_set_child_apart(launch);
    /* A shell that --alone started leaves the folder to the program that it ran. */
    return has_data || !output_used_by_launch(launch);
}

void alone_finish(const struct job *job)
{
    const char *folder = job->output.folder;
    if (!*folder)
        return;
    if (job->size == 1)
        signpost_remove();
    if (!rescue_save())
        helper_explain(folder, strerror(errno));
    else if (job->size == 1)
        helper_run(folder, recorder_settings());
    else if (job->wrote_note && !recorder_settings()->quiet &&
             !settings_only_archives(recorder_settings()))
        helper_advise(folder, "each rank writes its own data when it ends");
}
