#include "core/sample/sampled_thread.h"

#include "core/live/store.h"
#include "core/record/recorder.h"

static uint64_t first_moment;

struct sampled_thread sampled_thread_self(void)
{
    return (struct sampled_thread){&this_thread, &thread_mutes, &thread_inherited, pthread_self()};
}

void sampled_threads_wait_until(uint64_t nanoseconds)
{
    first_moment = nanoseconds;
}

static struct heritage place_of(struct sampled_thread thread)
{
    return thread_heritage_of(*thread.record, *thread.inherited);
}

bool sampled_thread_is_main(struct sampled_thread thread)
{
    return *thread.record == store_at(store_header->main_thread);
}

/* Starting and ending MPI are no part of the run, and would outweigh many a short one. */
static bool is_around_run(struct sampled_thread thread)
{
    return *thread.mutes || store_header->run_end ||
           ((*thread.record)->live.call && !store_header->run_start);
}

bool sampled_thread_is_due(struct sampled_thread thread)
{
    return recorder_settings()->sample && !place_of(thread).paused && !is_around_run(thread) &&
           !(store_header->pauses & 1) && clock_nanoseconds(CLOCK_MONOTONIC) >= first_moment;
}

/* A call that an error handler jumped out of is still noted, but has no frames below it. */
struct sample sampled_thread_walk(struct sampled_thread thread, struct walk *walk)
{
    const struct thread *record = *thread.record;
    live_ref in_call = record->live.call;
    const struct live_node *call = in_call ? store_at(in_call) : NULL;
    call = call ? store_at(call->whole) : NULL;
    walk->skip_below = call ? record->call_frame & ~(uintptr_t)1 : 0;
    unwind_stack(walk);
    return (struct sample){.thread = thread.handle,
                           .region = place_of(thread).path,
                           .call = call && walk->skipped ? store_at(call->name) : NULL,
                           .state = sampled_thread_is_main(thread) ? FRAME_ON_MAIN_THREAD : 0};
}
