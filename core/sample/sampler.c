#include "core/sample/sampler.h"

#include "core/kernel_counts.h"
#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "core/record/values.h"
#include "core/sample/actions.h"
#include "core/sample/landing.h"
#include "core/sample/masks.h"
#include "core/sample/sampled_thread.h"
#include "core/sample/stubs.h"
#include "core/sample/timers.h"
#include "core/sample/watcher.h"
#include "core/thread_exit.h"
#include "core/thread_id.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

static atomic_bool tried, started;
static uint64_t period; /* in nanoseconds */

static THREAD_LOCAL int own_timer = -1; /* of a thread that started after sampling did */

/* The thread's CPU time when it was last charged; 0 before that. */
static THREAD_LOCAL uint64_t charged_until;

static bool take_sample(const ucontext_t *context, uint64_t nanoseconds)
{
    struct system_call call;
    struct walk walk;
    walk.context = context;
    walk.pages = (struct pages){0};
    if (stubs_are_interrupted(&walk.pages, context))
        return false;
    struct sample sample = sampled_thread_walk(sampled_thread_self(), &walk);
    sample.nanoseconds = nanoseconds;
    if (!sample.call && system_call_just_made(&call, context, &walk.pages))
        sample.system_call = &call;
    return frames_add(&walk, sample);
}

static void set_again(const siginfo_t *info)
{
    if (recorder_state == RECORDER_ON)
        timers_set_again(info, timers_random_period(period));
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
    bool wanted = sampled_thread_is_due(sampled_thread_self());
    stack_t signal_stack = landing_suspend();
    if (!wanted || take_sample(interruption->context, ticks_between(since, now)))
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
    if (timer >= 0 && thread == thread_id())
        timers_set_own(timer, 1 + timers_random_below(period));
    else if (timer >= 0)
        timers_set(timer, 1 + timers_random_below(period));
    else if (errno != EINVAL) /* the thread has ended */
        recorder_warn("some threads are not sampled: they got no timer. Is ulimit -i too low?");
    return timer;
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    watcher_remove_this_thread();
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
    watcher_forget();
    watcher_release();
    timers_forget_own();
    masks_yield();
    actions_give_back();
    landing_release();
    errno = saved_errno;
}

static void watch_forks(void)
{
    pthread_atfork(watcher_hold, watcher_release, on_fork_in_child);
}

static void share_signal(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic pid_t sharer;
    pthread_once(&once, watch_forks);
    if (!actions_are_shared() && atomic_exchange(&sharer, getpid()) != getpid())
        actions_share(on_signal);
    while (!actions_are_shared())
        sched_yield();
}

static void watch_for_blocking(void)
{
    static struct thread_exit hook = {.call = on_thread_exit};
    if (thread_exit_arrange(&hook, &hook))
        watcher_add_this_thread();
}

/* Thread pools often start their workers with every signal blocked. */
static void prepare_thread(void)
{
    if (landing_prepare())
        masks_open();
    watch_for_blocking();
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
        own_timer = watch(thread_id());
    errno = saved_errno;
}

static void watch_listed(pid_t thread, void *unused)
{
    (void)unused;
    watch(thread);
}

/* One that starts meanwhile may get two timers. It is then sampled more often, for the same time.
 */
static void watch_running_threads(void)
{
    if (!kernel_each_thread(watch_listed, NULL))
        watch(thread_id());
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
    const struct settings *settings = recorder_settings();
    period = NANOSECONDS_PER_SECOND / settings->sample_rate;
    sampled_threads_wait_until(clock_nanoseconds(CLOCK_MONOTONIC) +
                               settings->sample_delay * NANOSECONDS_PER_SECOND);
    static const enum metric_role roles[] = {ROLE_SAMPLES,         ROLE_SAMPLE_TIME,
                                             ROLE_BLOCKED_SAMPLES, ROLE_BLOCKED_TIME,
                                             ROLE_FRAME_TIME,      ROLE_MAIN_FRAME_TIME};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        values_declare(roles[i]);
    started = true;
    watch_running_threads();
}

static void start_watcher(void *unused)
{
    (void)unused;
    watcher_start(period);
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
        own_stack_run_open(start_watcher, NULL);
    }
    errno = saved_errno;
}

void sampler_start_run(void)
{
    if (!started)
        return;
    int saved_errno = errno;
    watch_for_blocking();
    own_stack_run_open(start_watcher, NULL); /* it has ended if an earlier run has */
    charged_until = timers_own_time();
    errno = saved_errno;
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
    if (watcher_problem())
        recorder_warn("blocked time may be missing from the samples: %s", watcher_problem());
    if (frames_ran_out())
        recorder_warn("some samples lack their inner frames: they passed max_nodes, or memory ran "
                      "short");
    errno = saved_errno;
}
