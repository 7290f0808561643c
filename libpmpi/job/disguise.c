/* Every way that the C library has to set a signal's action. Each of them goes to the kernel by
 * itself, so wrapping sigaction is not enough. */
#include "libpmpi/job/disguise.h"

#include "core/compiler.h"
#include "core/sample/actions.h"
#include "core/sample/masks.h"
#include "libpmpi/interpose/table.h"

#include <stdatomic.h>
#include <stddef.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef sighandler_t signal_function(int number, sighandler_t handler);

/* glibc has these, but does not declare them. */
signal_function bsd_signal;
sigaction_function __sigaction; // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static _Atomic sighandler_t hidden = SIG_DFL;
static atomic_bool interrupts; /* what siginterrupt has said about the sampler's signal */

void disguise_handler(sighandler_t handler)
{
    hidden = handler;
}

sighandler_t disguise_look_behind(int number)
{
    struct sigaction action;
    return NEXT(sigaction)(number, NULL, &action) == 0 ? actions_reveal(number, action.sa_handler)
                                                       : SIG_ERR;
}

static int change(sigaction_function *real, int number, const struct sigaction *action,
                  struct sigaction *old)
{
    int result = actions_change(real, number, action, old);
    if (result == 0 && action && number == SAMPLE_SIGNAL)
        masks_follow_action();
    if (result == 0 && old && old->sa_handler != SIG_DFL && old->sa_handler == hidden)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

static bool is_shared(int number)
{
    return number == SAMPLE_SIGNAL && actions_are_shared();
}

static sighandler_t set_shared(sighandler_t handler, int flags, bool masks_itself)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    if (masks_itself)
        sigaddset(&action.sa_mask, SAMPLE_SIGNAL);
    return change(NEXT(sigaction), SAMPLE_SIGNAL, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static sighandler_t set_other(signal_function *real, int number, sighandler_t handler)
{
    sighandler_t old = actions_reveal(number, real(number, handler));
    return old == hidden ? SIG_DFL : old;
}

static sighandler_t set_as_bsd(signal_function *real, int number, sighandler_t handler)
{
    return is_shared(number) && handler != SIG_ERR
               ? set_shared(handler, interrupts ? 0 : SA_RESTART, true)
               : set_other(real, number, handler);
}

static sighandler_t set_as_system_v(signal_function *real, int number, sighandler_t handler)
{
    return is_shared(number) && handler != SIG_ERR
               ? set_shared(handler, (int)(SA_RESETHAND | SA_NODEFER), false)
               : set_other(real, number, handler);
}

/* glibc's names are reserved. NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return change(NEXT(sigaction), number, action, old);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
EXPORT int __sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return change(NEXT(__sigaction), number, action, old);
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return set_as_bsd(NEXT(signal), number, handler);
}

EXPORT sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return set_as_bsd(NEXT(bsd_signal), number, handler);
}

EXPORT sighandler_t ssignal(int number, sighandler_t handler)
{
    return set_as_bsd(NEXT(ssignal), number, handler);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return set_as_system_v(NEXT(sysv_signal), number, handler);
}

EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_as_system_v(NEXT(__sysv_signal), number, handler);
}

EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    if (!is_shared(number))
        return set_other(NEXT(sigset), number, handler);
    struct sigaction old, action = {.sa_handler = handler};
    bool holds = handler == SIG_HOLD;
    if (change(NEXT(sigaction), number, holds ? NULL : &action, &old) != 0)
        return SIG_ERR;
    sigset_t itself, blocked;
    sigemptyset(&itself);
    sigaddset(&itself, number);
    sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &itself, &blocked);
    return sigismember(&blocked, number) ? SIG_HOLD : old.sa_handler;
}

EXPORT int sigignore(int number)
{
    if (is_shared(number))
        return set_shared(SIG_IGN, 0, false) == SIG_ERR ? -1 : 0;
    return NEXT(sigignore)(number);
}

EXPORT int siginterrupt(int number, int interrupt)
{
    if (number == SAMPLE_SIGNAL)
        interrupts = interrupt != 0;
    if (!is_shared(number))
        return NEXT(siginterrupt)(number, interrupt);
    struct sigaction action;
    if (change(NEXT(sigaction), number, NULL, &action) != 0)
        return -1;
    action.sa_flags = interrupt ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return change(NEXT(sigaction), number, &action, NULL);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
