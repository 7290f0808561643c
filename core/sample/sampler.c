#include "core/sample/sampler.h"

#include "core/live/recorder.h"
#include "core/live/state.h"
#include "core/live/store.h"
#include "core/live/threads.h"
#include "core/live/values.h"
#include "core/sample/frames.h"
#include "core/sample/timers.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Its default action is none, so one that arrives after an exec, or after the program has reset its
 * handlers, does no harm. SIGPROF would kill the process. */
#define SAMPLE_SIGNAL SIGURG

enum { LEAST_STACK = 48 << 10 };

static atomic_bool started;
static uint64_t period, first_moment; /* in nanoseconds */
static pthread_key_t exit_key;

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

/* A sample stands for the CPU time since the previous one. The timer is set anew each time, at
 * random, so that it cannot keep time with a loop of the program. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    if (info->si_code != SI_TIMER || recorder_state != RECORDER_ON)
        return;
    int saved_errno = errno;
    uint64_t now = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    uint64_t since = charged_until ? charged_until : (uintptr_t)info->si_value.sival_ptr;
    struct heritage place = thread_heritage();
    bool wanted = recorder_settings()->sample && is_due(place);
    if (!wanted || take_sample(context, place, ticks_between(since, now)))
        charged_until = now;
    timers_set(info->si_timerid, period / 2 + random_below(period));
    uint64_t cost = ticks_between(now, clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID));
    __atomic_fetch_add(&store_header->sampler_nanoseconds, cost, __ATOMIC_RELAXED);
    errno = saved_errno;
}

static int watch(pid_t thread)
{
    int timer = timers_create(thread, SAMPLE_SIGNAL);
    if (timer >= 0)
        timers_set(timer, 1 + random_below(period));
    else if (errno != EINVAL) /* the thread has ended */
        recorder_warn("some threads are not sampled: they got no timer. Is ulimit -i too low?");
    return timer;
}

static void on_thread_exit(void *timer)
{
    timers_delete((int)((intptr_t)timer - 1));
}

static bool has_room_for_handler(void)
{
    pthread_attr_t attributes;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &size);
        pthread_attr_destroy(&attributes);
    }
    return size >= LEAST_STACK;
}

/* Thread pools often start their workers with every signal blocked. */
static void unblock_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SAMPLE_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static bool owns_signal(void)
{
    struct sigaction action;
    return sigaction(SAMPLE_SIGNAL, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

void sampler_watch_this_thread(void)
{
    int saved_errno = errno;
    if (!has_room_for_handler()) {
        recorder_warn("threads with under %d KiB of stack are not sampled", LEAST_STACK >> 10);
    } else if (owns_signal()) {
        unblock_signal();
        intptr_t timer = watch(gettid());
        pthread_setspecific(exit_key, (void *)(timer + 1)); // NOLINT(performance-no-int-to-ptr)
    }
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

static enum status take_signal(void)
{
    struct sigaction action;
    sigaction(SAMPLE_SIGNAL, NULL, &action);
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
        return status_fail(STATUS_SYSTEM, "the program handles SIGURG, which sampling needs");
    if (pthread_key_create(&exit_key, on_thread_exit) != 0)
        return status_no_memory();
    action = (struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SAMPLE_SIGNAL, &action, NULL);
    return STATUS_OK;
}

static void start_sampling(const struct settings *settings)
{
    enum { SECOND = 1000000000 };
    period = SECOND / settings->sample_rate;
    first_moment = clock_nanoseconds(CLOCK_MONOTONIC) + settings->sample_delay * SECOND;
    if (unwind_load() || take_signal()) {
        recorder_warn("there are no samples: %s", status_message());
        return;
    }
    values_declare((struct metric_model){SAMPLES_METRIC, UNIT_COUNT, RULE_OWN, true});
    values_declare((struct metric_model){SAMPLE_TIME_METRIC, UNIT_NANOSECONDS, RULE_OWN, true});
    started = true;
    watch_running_threads();
}

void sampler_follow_settings(void)
{
    static atomic_bool tried;
    if (!recorder_settings()->sample || atomic_exchange(&tried, true))
        return;
    int saved_errno = errno;
    start_sampling(recorder_settings());
    errno = saved_errno;
}

void sampler_start_run(void)
{
    if (started)
        charged_until = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

bool sampler_is_on(void)
{
    return started && recorder_state == RECORDER_ON;
}

void sampler_report(void)
{
    if (!started)
        return;
    int saved_errno = errno;
    if (!owns_signal())
        recorder_warn("samples cover only part of the run: the program took over SIGURG");
    if (frames_ran_out())
        recorder_warn("some samples lack their inner frames: they passed max_nodes, or memory ran "
                      "short");
    errno = saved_errno;
}
