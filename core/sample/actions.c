#include "core/sample/actions.h"

#include "core/sample/handler.h"
#include "core/signal_mask.h"

#include <sched.h>
#include <stdatomic.h>

static atomic_bool shared, displaced;
static _Atomic unsigned questions; /* how often change_shared() has run */
static pid_t owner;
static signal_handler *own_handler;

static atomic_flag busy = ATOMIC_FLAG_INIT;

/* Guarded by `busy`: the program's actions, where the kernel has `own_handler` or relay(). */
static struct sigaction programs[NSIG];
static atomic_bool handled; /* whether the one for the sampler's signal has a handler */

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

/* Gives the kernel a handler of the profiler's, which runs with all signals blocked. */
static int install(sigaction_function *real, int number, signal_handler *handler, int flags,
                   struct sigaction *old)
{
    struct sigaction own = {.sa_sigaction = handler, .sa_flags = flags | SA_SIGINFO};
    memset(&own.sa_mask, UINT8_MAX, sizeof own.sa_mask); /* sigfillset leaves out glibc's own */
    return real(number, &own, old);
}

/* Whether an interrupted call goes on is settled before any handler runs. */
static int install_beside(sigaction_function *real, const struct sigaction *action)
{
    int restart = has_handler(action) ? action->sa_flags & SA_RESTART : SA_RESTART;
    return install(real, SAMPLE_SIGNAL, own_handler, SA_ONSTACK | restart, NULL);
}

/* The kernel would run such a handler on the profiler's signal stack. */
static bool needs_relay(const struct sigaction *action)
{
    return has_handler(action) && action->sa_flags & SA_ONSTACK;
}

static void relay(int number, siginfo_t *info, void *context)
{
    actions_deliver(number, info, context);
}

static void keep(int number, const struct sigaction *action)
{
    programs[number] = *action;
    if (number == SAMPLE_SIGNAL)
        handled = has_handler(action);
}

/* If the library was opened late, sigaction goes straight to the C library. */
static bool ask_through_wrapper(struct sigaction *seen)
{
    unsigned before = questions;
    sigaction(SAMPLE_SIGNAL, NULL, seen);
    return questions != before;
}

void actions_share(signal_handler *handler)
{
    owner = getpid();
    own_handler = handler;
    struct sigaction action;
    sigaction(SAMPLE_SIGNAL, NULL, &action);
    keep(SAMPLE_SIGNAL, &action);
    install_beside(sigaction, &action);
    shared = true;
    bool is_wrapped = ask_through_wrapper(&action);
    for (int number = 1; number < NSIG; number++) {
        if (number == SAMPLE_SIGNAL || sigaction(number, NULL, &action) || !needs_relay(&action))
            continue;
        /* With no wrapper there is no relay, which would keep samples off its signal stack. */
        if (!is_wrapped)
            sigaddset(&action.sa_mask, SAMPLE_SIGNAL);
        sigaction(number, &action, NULL);
    }
}

bool actions_program_handles(void)
{
    return handled;
}

bool actions_are_shared(void)
{
    return shared;
}

/* With SA_RESETHAND the kernel takes the relay away, and leaves its flags and mask. */
static void hide_changes(int number, struct sigaction *old)
{
    const struct sigaction *kept = &programs[number];
    bool was_reset = old->sa_handler == SIG_DFL && old->sa_flags & kept->sa_flags & SA_RESETHAND;
    if (number == SAMPLE_SIGNAL && old->sa_sigaction == own_handler) {
        *old = *kept;
    } else if (old->sa_sigaction == relay || was_reset) {
        old->sa_handler = actions_reveal(number, old->sa_handler);
        old->sa_flags &= kept->sa_flags | ~SA_SIGINFO;
        old->sa_mask = kept->sa_mask;
    }
}

sighandler_t actions_reveal(int number, sighandler_t handler)
{
    struct sigaction seen = {.sa_handler = handler};
    return seen.sa_sigaction == relay ? programs[number].sa_handler : handler;
}

void actions_give_back(void)
{
    if (!atomic_exchange(&shared, false))
        return;
    atomic_flag_clear(&busy);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 &&
            (action.sa_sigaction == own_handler || action.sa_sigaction == relay)) {
            hide_changes(number, &action);
            sigaction(number, &action, NULL);
        }
    }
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
        keep(SAMPLE_SIGNAL, action);
    return 0;
}

static int change_other(sigaction_function *real, int number, const struct sigaction *action,
                        struct sigaction *old)
{
    bool relays = action && needs_relay(action);
    if (relays ? install(real, number, relay, action->sa_flags, old) : real(number, action, old))
        return -1;
    hide_changes(number, old);
    if (relays)
        keep(number, action);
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

static struct sigaction use_programs_action(int number)
{
    if (getpid() != owner)
        return programs[number];
    uint64_t blocked = lock();
    struct sigaction action = programs[number];
    if (number == SAMPLE_SIGNAL && has_handler(&action) && action.sa_flags & SA_RESETHAND) {
        programs[number].sa_handler = SIG_DFL;
        handled = false;
    }
    unlock(blocked);
    return action;
}

void actions_deliver(int number, siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = use_programs_action(number);
    if (has_handler(&action))
        handler_run(&action, number, info, context);
}

bool actions_were_displaced(void)
{
    struct sigaction seen;
    bool is_wrapped = ask_through_wrapper(&seen);
    return displaced || (!is_wrapped && seen.sa_sigaction != own_handler);
}
