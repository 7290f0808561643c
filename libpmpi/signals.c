/* Wraps the calls about a thread's own signals: its mask, its signal stack, and its waits. They
 * pass straight through unless the sampler is in use. job/disguise.c has those about actions. */
#include "core/compiler.h"
#include "core/sample/actions.h"
#include "core/sample/landing.h"
#include "core/sample/masks.h"
#include "core/sample/sampler.h"
#include "core/thread_stack.h"
#include "libpmpi/interpose/table.h"

#include <errno.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static int change_one(int how, int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return masks_change(NEXT(sigprocmask), how, &set, NULL);
}

/* A sample is pending from the start or not at all, so the time limit may start again. */
static int wait_past_samples(const sigset_t *set, siginfo_t *info, const struct timespec *limit)
{
    siginfo_t taken;
    int number;
    do
        number = NEXT(sigtimedwait)(set, &taken, limit);
    while (number > 0 && sampler_take_back(&taken));
    if (number == SAMPLE_SIGNAL)
        masks_retake();
    if (number > 0 && info)
        *info = taken;
    return number;
}

/* glibc's names are reserved. NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    thread_stack_forget_signal_stack();
    if (!actions_are_shared())
        return NEXT(sigaltstack)(stack, old);
    return landing_change(NEXT(sigaltstack), stack, old);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return masks_change(NEXT(sigprocmask), how, set, old);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return masks_change(NEXT(pthread_sigmask), how, set, old);
}

EXPORT int sighold(int number)
{
    return number == SAMPLE_SIGNAL ? change_one(SIG_BLOCK, number) : NEXT(sighold)(number);
}

EXPORT int sigrelse(int number)
{
    return number == SAMPLE_SIGNAL ? change_one(SIG_UNBLOCK, number) : NEXT(sigrelse)(number);
}

EXPORT int sigsuspend(const sigset_t *set)
{
    masks_yield();
    int result = NEXT(sigsuspend)(set);
    masks_retake();
    return result;
}

/* A sample that is pending is taken first. */
EXPORT int sigpending(sigset_t *set)
{
    masks_retake();
    return NEXT(sigpending)(set);
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *limit)
{
    return actions_are_shared() ? wait_past_samples(set, info, limit)
                                : NEXT(sigtimedwait)(set, info, limit);
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return actions_are_shared() ? wait_past_samples(set, info, NULL) : NEXT(sigwaitinfo)(set, info);
}

EXPORT int sigwait(const sigset_t *set, int *number)
{
    if (!actions_are_shared())
        return NEXT(sigwait)(set, number);
    int taken = (int)TEMP_FAILURE_RETRY(wait_past_samples(set, NULL, NULL));
    if (taken < 0)
        return errno;
    *number = taken;
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
