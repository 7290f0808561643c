#include "libpmpi/cupti/flusher.h"

#include "core/clock.h"
#include "libpmpi/interpose/table.h"
#include "libpmpi/job/guest.h"

#include <pthread.h>
#include <stdatomic.h>

enum { PERIOD = NANOSECONDS_PER_SECOND / 2 };

static void (*flush_now)(bool is_forced);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static uint64_t asked, served; /* requests */
static bool wants_force, is_stuck;
static atomic_bool is_stopped;

static struct timespec after(uint64_t nanoseconds)
{
    return timespec_of(clock_nanoseconds(CLOCK_MONOTONIC) + nanoseconds);
}

/* It never ends, so that it does no thread's last work while the process exits. */
static void *serve(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        struct timespec next = after(PERIOD);
        while (asked == served && pthread_cond_timedwait(&changed, &lock, &next) == 0)
            continue;
        uint64_t serving = asked;
        bool is_forced = wants_force;
        wants_force = false;
        pthread_mutex_unlock(&lock);
        if (!is_stopped)
            flush_now(is_forced);
        pthread_mutex_lock(&lock);
        served = serving;
        is_stuck = false;
        pthread_cond_broadcast(&changed);
    }
    return unused;
}

bool flusher_start(void (*flush)(bool is_forced))
{
    flush_now = flush;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &steady);
    pthread_condattr_destroy(&steady);
    /* Past the wrappers, so that it takes none of the program's signals and is not sampled. */
    sigset_t all, before;
    sigfillset(&all);
    NEXT(pthread_sigmask)(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool exists = NEXT(pthread_create)(&thread, NULL, serve, NULL) == 0;
    NEXT(pthread_sigmask)(SIG_SETMASK, &before, NULL);
    if (exists) {
        pthread_setname_np(thread, "pmpiprof-cuda");
        pthread_detach(thread);
    }
    return exists;
}

bool flusher_flush(bool is_forced)
{
    struct guest guest;
    guest_enter(&guest);
    struct timespec deadline = after((uint64_t)FLUSH_PATIENCE * NANOSECONDS_PER_SECOND);
    pthread_mutex_lock(&lock);
    uint64_t request = ++asked;
    wants_force |= is_forced;
    pthread_cond_broadcast(&changed);
    while (served < request && !is_stuck)
        if (pthread_cond_timedwait(&changed, &lock, &deadline) != 0)
            is_stuck = served < request;
    bool is_done = served >= request;
    pthread_mutex_unlock(&lock);
    guest_leave(&guest);
    return is_done;
}

void flusher_stop(void)
{
    is_stopped = true;
}
