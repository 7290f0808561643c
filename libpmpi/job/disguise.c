#include "libpmpi/job/disguise.h"

#include "core/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

typedef int sigaction_function(int, const struct sigaction *, struct sigaction *);
typedef sighandler_t signal_function(int, sighandler_t);

/* In strict ISO C, glibc's `signal` is __sysv_signal. */
enum wrapped { SIGACTION, SIGNAL, ISO_SIGNAL, WRAPPED_COUNT };

static _Atomic sighandler_t hidden = SIG_DFL;

static void *find_real(enum wrapped which)
{
    static const char *const names[WRAPPED_COUNT] = {"sigaction", "signal", "__sysv_signal"};
    static void *_Atomic addresses[WRAPPED_COUNT];
    if (!addresses[which]) {
        int saved_errno = errno;
        void *next = dlsym(RTLD_NEXT, names[which]);
        /* There is no next one if libc was loaded first. */
        addresses[which] = next ? next : dlsym(RTLD_DEFAULT, names[which]);
        errno = saved_errno;
    }
    return addresses[which];
}

/* So that dlsym never runs in a signal handler. */
__attribute__((constructor)) static void find_all(void)
{
    for (enum wrapped which = 0; which < WRAPPED_COUNT; which++)
        find_real(which);
}

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    void *address = find_real(SIGACTION);
    sigaction_function *real;
    memcpy(&real, &address, sizeof real);
    return real(number, action, old);
}

void disguise_handler(sighandler_t handler)
{
    hidden = handler;
}

sighandler_t disguise_look_behind(int number)
{
    struct sigaction action;
    return real_sigaction(number, NULL, &action) == 0 ? action.sa_handler : SIG_ERR;
}

static sighandler_t replace_handler(enum wrapped which, int number, sighandler_t handler)
{
    void *address = find_real(which);
    signal_function *real;
    memcpy(&real, &address, sizeof real);
    sighandler_t old = real(number, handler);
    return old == hidden ? SIG_DFL : old;
}

/* glibc's names are reserved. NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    int result = real_sigaction(number, action, old);
    if (result == 0 && old && old->sa_handler != SIG_DFL && old->sa_handler == hidden)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return replace_handler(SIGNAL, number, handler);
}

EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return replace_handler(ISO_SIGNAL, number, handler);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
