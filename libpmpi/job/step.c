#include "libpmpi/job/step.h"

#include "core/live/call.h"
#include "core/own_stack.h"
#include "libpmpi/job/guest.h"

#include <pthread.h>
#include <unistd.h>

static pid_t owner;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void step_claim_process(void)
{
    owner = getpid();
}

bool step_is_ours(void)
{
    return getpid() == owner;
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

bool step_try(void (*step)(void))
{
    if (pthread_mutex_trylock(&lock) != 0)
        return false;
    step_take(step);
    pthread_mutex_unlock(&lock);
    return true;
}
