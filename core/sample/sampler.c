#include "core/sample/sampler.h"

#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "core/record/values.h"
#include "core/sample/actions.h"
#include "core/sample/frames.h"
#include "core/sample/landing.h"
#include "core/sample/masks.h"
#include "core/sample/timers.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool tried, started;
static uint64_t period, first_moment; /* in nanoseconds */
static pthread_key_t exit_key;
static bool has_exit_key;

static THREAD_LOCAL int own_timer = -1; /* of a thread that started after sampling did */

/* The thread's CPU time when it was last charged; 0 before that. */
static THREAD_LOCAL uint64_t charged_until;

static uint64_t random_below(uint64_t limit)
{
    return hash_add(hash_add(0, clock_ticks()), (uintptr_t)&charged_until) % limit;
}

/* Starting and ending MPI are no part of the run, and would outweigh many a short one. */
static bool is_around_run(void)
{
    return thread_mutes || store_header->run_end ||
           (this_thread->live.call && !store_header->run_start);
}

static bool is_due(struct heritage place)
{
    return !place.paused && !is_around_run() && !(store_header->pauses & 1) &&
           clock_nanoseconds(CLOCK_MONOTONIC) >= first_moment;
}

/* A call that an error handler jumped out of is still noted, but has no frames below it. */
static bool take_sample(const ucontext_t *context, struct heritage place, uint64_t nanoseconds)
{
    const struct thread *thread = this_thread;
    const struct live_node *call = thread->live.call ? store_at(thread->live.call) : NULL;
    struct walk walk;
    walk.context = context;
    walk.skip_below = call ? thread->call_frame & ~(uintptr_t)1 : 0;
    unwind_stack(&walk);
    return frames_add(&walk,
                      (struct sample){.region = place.path,
                                      .call = call && walk.skipped ? store_at(call->name) : NULL,
                                      .nanoseconds = nanoseconds});
}

/* At random, so that the timer cannot keep time with a loop of the program. */
static void set_again(const siginfo_t *info)
{
    if (recorder_state == RECORDER_ON)
        timers_set_own(info->si_timerid, period / 2 + random_below(period));
}

struct interruption {
    const siginfo_t *info;
    const ucontext_t *context;
};

/* A sample stands for the CPU time since the previous one. */
static void record(void *context)
{
    const struct interruption *interruption = context;
    uint64_t now = timers_own_time();
    uint64_t since = charged_until ? charged_until : timers_birth(interruption->info);
    struct heritage place = thread_heritage();
    bool wanted = recorder_settings()->sample && is_due(place);
    stack_t signal_stack = landing_suspend();
    if (!wanted || take_sample(interruption->context, place, ticks_between(since, now)))
        charged_until = now;
    landing_resume(&signal_stack);
    uint64_t cost = ticks_between(now, timers_own_time());
    __atomic_fetch_add(&store_header->sampler_nanoseconds, cost, __ATOMIC_RELAXED);
}

/* It may be on a small stack of the program's. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    if (!timers_sent(info)) {
        if (!masks_put_off(info, context))
            actions_deliver(number, info, context);
    } else if (recorder_state == RECORDER_ON) {
        int saved_errno = errno;
        own_stack_try(record, &(struct interruption){info, context});
        landing_prepare_on_return(context);
        set_again(info);
        errno = saved_errno;
    }
}

bool sampler_take_back(const siginfo_t *info)
{
    if (info->si_signo != SAMPLE_SIGNAL || !timers_sent(info))
        return false;
    set_again(info);
    return true;
}

static int watch(pid_t thread)
{
    int timer = timers_create(thread);
    if (timer >= 0 && thread == gettid())
        timers_set_own(timer, 1 + random_below(period));
    else if (timer >= 0)
        timers_set(timer, 1 + random_below(period));
    else if (errno != EINVAL) /* the thread has ended */
        recorder_warn("some threads are not sampled: they got no timer. Is ulimit -i too low?");
    return timer;
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    timers_forget_own();
    if (own_timer >= 0)
        timers_delete(own_timer);
    own_timer = -1;
    landing_release();
}

/* A child has no timers, and is left with the signals that the program set up. */
static void on_fork_in_child(void)
{
    int saved_errno = errno;
    tried = started = false;
    charged_until = 0;
    own_timer = -1;
    timers_forget_own();
    masks_yield();
    actions_give_back();
    landing_release();
    errno = saved_errno;
}

static void register_hooks(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

static void share_signal(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic pid_t sharer;
    pthread_once(&once, register_hooks);
    if (!actions_are_shared() && atomic_exchange(&sharer, getpid()) != getpid())
        actions_share(on_signal);
    while (!actions_are_shared())
        sched_yield();
}

/* Thread pools often start their workers with every signal blocked. */
static void prepare_thread(void)
{
    if (landing_prepare())
        masks_open();
    if (has_exit_key)
        pthread_setspecific(exit_key, &exit_key);
}

bool sampler_before_new_thread(void)
{
    int saved_errno = errno;
    bool wanted = recorder_settings()->enable && recorder_settings()->sample &&
                  (recorder_state == RECORDER_IDLE || recorder_state == RECORDER_ON);
    if (wanted && !actions_are_shared()) {
        share_signal();
        prepare_thread();
    }
    masks_yield();
    errno = saved_errno;
    return wanted;
}

void sampler_after_new_thread(void)
{
    masks_retake();
}

void sampler_watch_this_thread(void)
{
    int saved_errno = errno;
    prepare_thread();
    if (started && recorder_state == RECORDER_ON)
        own_timer = watch(gettid());
    errno = saved_errno;
}

/* One that starts meanwhile may get two timers. It is then sampled more often, for the same time.
 */
static void watch_running_threads(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads) {
        watch(gettid());
        return;
    }
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            watch((pid_t)strtol(entry->d_name, NULL, 10));
    closedir(threads);
}

static void load_unwinder(void *loaded)
{
    *(bool *)loaded = unwind_load() == STATUS_OK;
    if (!*(bool *)loaded)
        recorder_warn("there are no samples: %s", status_message());
}

static void start_timers(void *unused)
{
    (void)unused;
    enum { SECOND = 1000000000 };
    const struct settings *settings = recorder_settings();
    period = SECOND / settings->sample_rate;
    first_moment = clock_nanoseconds(CLOCK_MONOTONIC) + settings->sample_delay * SECOND;
    values_declare(ROLE_SAMPLES);
    values_declare(ROLE_SAMPLE_TIME);
    started = true;
    watch_running_threads();
}

void sampler_follow_settings(void)
{
    if (!recorder_settings()->sample || atomic_exchange(&tried, true))
        return;
    int saved_errno = errno;
    bool loaded;
    own_stack_run(load_unwinder, &loaded);
    if (loaded) {
        share_signal();
        prepare_thread();
        own_stack_run(start_timers, NULL);
    }
    errno = saved_errno;
}

void sampler_start_run(void)
{
    if (started)
        charged_until = timers_own_time();
}

void sampler_report(void)
{
    if (!started)
        return;
    int saved_errno = errno;
    if (actions_were_displaced())
        recorder_warn("samples cover only part of the run: the program took over SIGURG");
    if (masks_were_closed() || timers_were_paused_for(period))
        recorder_warn("some samples may be missing: if the program handles or gets SIGURG, a "
                      "thread is not sampled while it blocks that signal");
    if (frames_ran_out())
        recorder_warn("some samples lack their inner frames: they passed max_nodes, or memory ran "
                      "short");
    errno = saved_errno;
}
