#include "libpmpi/job/disguise.h"

#include "core/compiler.h"
#include "libpmpi/interpose/table.h"

static _Atomic sighandler_t hidden = SIG_DFL;

void disguise_handler(sighandler_t handler)
{
    hidden = handler;
}

sighandler_t disguise_look_behind(int number)
{
    struct sigaction action;
    return NEXT(sigaction)(number, NULL, &action) == 0 ? action.sa_handler : SIG_ERR;
}

static sighandler_t disguised(sighandler_t old)
{
    return old == hidden ? SIG_DFL : old;
}

/* glibc's names are reserved. NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    int result = NEXT(sigaction)(number, action, old);
    if (result == 0 && old && old->sa_handler != SIG_DFL && old->sa_handler == hidden)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return disguised(NEXT(signal)(number, handler));
}

EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return disguised(NEXT(__sysv_signal)(number, handler));
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
