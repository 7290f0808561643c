#include "libpmpi/job/plan.h"

#include "core/event/call.h"
#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "libpmpi/job/facts.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/job.h"
#include "libpmpi/job/live_notice.h"
#include "libpmpi/job/output.h"

#include <stdatomic.h>
#include <string.h>

static atomic_bool is_rank;

static void keep(const struct launch *launch, const struct destination *output)
{
    struct live_plan plan = {.launch = launch->key,
                             .began = launch->began,
                             .rank = launch->rank,
                             .job_size = launch->size,
                             .alone = !is_rank || settings_alone(NULL),
                             .is_child = !is_rank && launch->has_recording_ancestor};
    memcpy(plan.job, output->id, sizeof plan.job);
    if (!store_lock())
        return;
    live_ref ref = store_append(LIVE_PLAN, &plan, sizeof plan, output->folder);
    store_header->plan = ref ? ref : store_header->plan;
    store_unlock();
}

static void make_plan(void)
{
    struct launch launch = launch_find();
    struct destination output;
    if (!is_rank)
        launch_set_child_apart(&launch);
    if (output_plan(&launch, &output) == STATUS_OK)
        keep(&launch, &output);
    facts_record_process(recorder_settings());
}

static void record(void *unused)
{
    (void)unused;
    struct guest guest;
    guest_enter(&guest);
    call_mute();
    if (*store_path())
        make_plan();
    /* It may never call MPI_Init, where the others hear of it. */
    if (settings_alone(NULL))
        live_notice_give_own();
    call_unmute();
    guest_leave(&guest);
}

void plan_update(void)
{
    if (recorder_started() && !job_has_started())
        own_stack_run(record, NULL);
}

void plan_arrange(void)
{
    recorder_at_first_event(plan_update);
    plan_update();
}

void plan_as_rank(void)
{
    if (!atomic_exchange(&is_rank, true))
        plan_update();
}
