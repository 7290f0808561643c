#include "core/live/store.h"

#include "core/own_stack.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int cancel_state;

/* Set from before the mutex is taken until after it is released. A mutex notes its owner only once
 * it has been taken, and a signal may come in between. */
static THREAD_LOCAL _Atomic bool is_near;
static THREAD_LOCAL bool never_waits;

static bool try_a_few_times(void)
{
    enum { TRIES = 4 };
    for (int tries = 1; pthread_mutex_trylock(&lock) != 0; tries++) {
        if (tries == TRIES)
            return false;
        sched_yield();
    }
    return true;
}

static bool wait_for_lock(void)
{
    enum { NAP_NANOSECONDS = 50000 };
    if (!own_stack_holds_signals())
        return pthread_mutex_lock(&lock) == 0;
    while (!try_a_few_times()) {
        own_stack_let_signals_in();
        /* nanosleep() could be cancelled. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    return true;
}

static void set_near(bool near)
{
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&is_near, near, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

static bool take(bool may_wait)
{
    if (is_near)
        return false;
    set_near(true);
    if (may_wait ? !wait_for_lock() : !try_a_few_times()) {
        set_near(false);
        return false;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    return true;
}

bool store_lock(void)
{
    return take(!never_waits);
}

bool store_try_lock(void)
{
    return take(false);
}

void store_unlock(void)
{
    int state = cancel_state;
    pthread_mutex_unlock(&lock);
    set_near(false);
    pthread_setcancelstate(state, &state);
}

bool store_lock_would_fail(void)
{
    return is_near || never_waits;
}

void store_never_wait(void)
{
    never_waits = true;
}
