#include "core/sample/actions.h"

#include "core/signal_mask.h"

#include <sched.h>
#include <stdatomic.h>

static atomic_bool shared, displaced;
static _Atomic unsigned questions; /* how often change_shared() has run */
static pid_t owner;
static signal_handler *own_handler;

static atomic_flag busy = ATOMIC_FLAG_INIT;
static struct sigaction programs; /* guarded by `busy` */

/* A handler on a signal stack may leave no room there for a sample, so the sampler's signal is
 * added to its mask. These are the signals that it was added for. */
static _Atomic uint64_t shielded;

/* The holder cannot be interrupted, so a handler may wait for it. */
static uint64_t lock(void)
{
    uint64_t blocked = signal_mask_change(SIG_BLOCK, ALL_SIGNALS);
    while (atomic_flag_test_and_set(&busy))
        sched_yield();
    return blocked;
}

static void unlock(uint64_t blocked)
{
    atomic_flag_clear(&busy);
    signal_mask_change(SIG_SETMASK, blocked);
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Whether an interrupted call goes on is settled before any handler runs. */
static int install_beside(sigaction_function *real, const struct sigaction *action)
{
    int restart = has_handler(action) ? action->sa_flags & SA_RESTART : SA_RESTART;
    struct sigaction own = {.sa_sigaction = own_handler,
                            .sa_flags = SA_SIGINFO | SA_ONSTACK | restart};
    memset(&own.sa_mask, UINT8_MAX, sizeof own.sa_mask); /* sigfillset leaves out glibc's own */
    return real(SAMPLE_SIGNAL, &own, NULL);
}

static bool shield(struct sigaction *action)
{
    if (!has_handler(action) || !(action->sa_flags & SA_ONSTACK) ||
        sigismember(&action->sa_mask, SAMPLE_SIGNAL))
        return false;
    sigaddset(&action->sa_mask, SAMPLE_SIGNAL);
    return true;
}

void actions_share(signal_handler *handler)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (number != SAMPLE_SIGNAL && sigaction(number, NULL, &action) == 0 && shield(&action) &&
            sigaction(number, &action, NULL) == 0)
            shielded |= SIGNAL_BIT(number);
    }
    owner = getpid();
    own_handler = handler;
    sigaction(SAMPLE_SIGNAL, NULL, &programs);
    install_beside(sigaction, &programs);
    shared = true;
}

bool actions_are_shared(void)
{
    return shared;
}

void actions_give_back(void)
{
    if (!atomic_exchange(&shared, false))
        return;
    atomic_flag_clear(&busy);
    struct sigaction action;
    if (sigaction(SAMPLE_SIGNAL, NULL, &action) == 0 && action.sa_sigaction == own_handler)
        sigaction(SAMPLE_SIGNAL, &programs, NULL);
    for (int number = 1; number < NSIG; number++) {
        if (shielded & SIGNAL_BIT(number) && sigaction(number, NULL, &action) == 0) {
            sigdelset(&action.sa_mask, SAMPLE_SIGNAL);
            sigaction(number, &action, NULL);
        }
    }
    shielded = 0;
}

static void hide_changes(int number, struct sigaction *old)
{
    if (number == SAMPLE_SIGNAL && old->sa_sigaction == own_handler)
        *old = programs;
    else if (shielded & SIGNAL_BIT(number))
        sigdelset(&old->sa_mask, SAMPLE_SIGNAL);
}

static int change_shared(sigaction_function *real, const struct sigaction *action,
                         struct sigaction *old)
{
    if (real(SAMPLE_SIGNAL, NULL, old) != 0 || (action && install_beside(real, action) != 0))
        return -1;
    questions++;
    if (old->sa_sigaction != own_handler)
        displaced = true;
    hide_changes(SAMPLE_SIGNAL, old);
    if (action)
        programs = *action;
    return 0;
}

static int change_other(sigaction_function *real, int number, struct sigaction *action,
                        struct sigaction *old)
{
    bool shields = action && shield(action);
    if (real(number, action, old) != 0)
        return -1;
    hide_changes(number, old);
    if (shields)
        shielded |= SIGNAL_BIT(number);
    else if (action)
        actions_forget(number);
    return 0;
}

/* The child of vfork has actions of its own, but its parent's memory. */
static int change_in_child(sigaction_function *real, int number, const struct sigaction *action,
                           struct sigaction *old)
{
    int result = real(number, action, old);
    if (result == 0 && old)
        hide_changes(number, old);
    return result;
}

int actions_change(sigaction_function *real, int number, const struct sigaction *action,
                   struct sigaction *old)
{
    if (!shared)
        return real(number, action, old);
    if (getpid() != owner)
        return change_in_child(real, number, action, old);
    struct sigaction copy = action ? *action : (struct sigaction){0}, before = {0};
    struct sigaction *wanted = action ? &copy : NULL;
    uint64_t blocked = lock();
    int result = number == SAMPLE_SIGNAL ? change_shared(real, wanted, &before)
                                         : change_other(real, number, wanted, &before);
    unlock(blocked);
    if (result == 0 && old)
        *old = before;
    return result;
}

void actions_forget(int number)
{
    if (shielded & SIGNAL_BIT(number) && getpid() == owner)
        shielded &= ~SIGNAL_BIT(number);
}

static struct sigaction use_programs_action(void)
{
    if (getpid() != owner)
        return programs;
    uint64_t blocked = lock();
    struct sigaction action = programs;
    if (has_handler(&action) && action.sa_flags & SA_RESETHAND)
        programs.sa_handler = SIG_DFL;
    unlock(blocked);
    return action;
}

void actions_deliver(siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = use_programs_action();
    if (!has_handler(&action))
        return;
    uint64_t blocked = signal_mask_of(&context->uc_sigmask) & ~SIGNAL_BIT(SAMPLE_SIGNAL);
    blocked |= signal_mask_of(&action.sa_mask);
    blocked |= action.sa_flags & SA_NODEFER ? 0 : SIGNAL_BIT(SAMPLE_SIGNAL);
    signal_mask_change(SIG_SETMASK, blocked);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SAMPLE_SIGNAL, info, context);
    else
        action.sa_handler(SAMPLE_SIGNAL);
}

bool actions_were_displaced(void)
{
    /* If the library was opened late, this goes straight to the C library. */
    struct sigaction seen;
    unsigned before = questions;
    sigaction(SAMPLE_SIGNAL, NULL, &seen);
    return displaced || (questions == before && seen.sa_sigaction != own_handler);
}
