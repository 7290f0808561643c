#include "libpmpi/job/step.h"

#include "core/event/call.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "libpmpi/job/guest.h"

#include <pthread.h>
#include <unistd.h>

enum { NO_PROCESS = -1 };

/* 0 until the first step: getpid would be the only system call that a bystander pays for. */
static _Atomic pid_t owner;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void on_fork_in_child(void)
{
    owner = NO_PROCESS;
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

void step_watch_forks(void)
{
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

void step_claim_process(void)
{
    owner = getpid();
}

bool step_is_ours(void)
{
    /* A child of clone runs no handler, but the recorder knows whose data it holds. */
    if (!owner)
        owner = recorder_started() ? recorder_process() : getpid();
    return owner != NO_PROCESS && getpid() == owner;
}

static void take(void *context)
{
    void (*step)(void) = *(void (**)(void))context;
    struct guest guest;
    guest_enter(&guest);
    pthread_mutex_lock(&lock);
    call_mute();
    step();
    call_unmute();
    pthread_mutex_unlock(&lock);
    guest_leave(&guest);
}

void step_take(void (*step)(void))
{
    if (step_is_ours())
        own_stack_run_open(take, &step);
}

void step_take_waiting(void (*step)(void))
{
    if (!step_is_ours())
        return;
    own_stack_learn_thread();
    own_stack_run_waiting(take, &step);
}

bool step_try(void (*step)(void))
{
    if (pthread_mutex_trylock(&lock) != 0)
        return false;
    if (step_is_ours())
        own_stack_run_waiting(take, &step);
    pthread_mutex_unlock(&lock);
    return true;
}
