#include "core/sample/masks.h"

#include "core/compiler.h"
#include "core/own_stack.h"
#include "core/sample/actions.h"
#include "core/sample/timers.h"
#include "core/signal_mask.h"
#include "core/thread_id.h"

#include <errno.h>
#include <stdatomic.h>

#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)

static THREAD_LOCAL volatile enum { HONEST, PRETENDING, YIELDED } state;

/* The other signals that were blocked when the pretence began or last changed. A siglongjmp or the
 * end of a handler restores a mask unseen, and shows only in that these are open again. */
static THREAD_LOCAL uint64_t companions;

static atomic_bool closed;

static bool pretends(uint64_t blocked)
{
    return state == PRETENDING && (blocked & companions) == companions;
}

void masks_open(void)
{
    uint64_t blocked = signal_mask_change(SIG_BLOCK, 0);
    if (!(blocked & SAMPLE_BIT) || own_stack_holds_signals())
        return;
    if (actions_program_handles()) {
        timers_pause();
        return;
    }
    companions = blocked & ~SAMPLE_BIT;
    state = PRETENDING;
    signal_mask_change(SIG_UNBLOCK, SAMPLE_BIT);
    timers_resume();
}

void masks_follow_action(void)
{
    if (!actions_are_shared() || !actions_program_handles())
        return;
    if (pretends(signal_mask_change(SIG_BLOCK, 0))) {
        timers_pause();
        signal_mask_change(SIG_BLOCK, SAMPLE_BIT);
    }
    state = HONEST;
}

int masks_change(mask_function *real, int how, const sigset_t *set, sigset_t *old)
{
    if (own_stack_holds_signals())
        return old ? sigfillset(old) : 0;
    if (!actions_are_shared())
        return real(how, set, old);
    masks_follow_action();
    uint64_t named = set ? signal_mask_of(set) : 0;
    bool sets = set && how == SIG_SETMASK;
    uint64_t opened = sets ? ~named : how == SIG_UNBLOCK ? named : 0;
    uint64_t before = signal_mask_change(SIG_BLOCK, 0);
    bool pretended = pretends(before);
    if (opened & SAMPLE_BIT || (state == PRETENDING && !pretended))
        state = HONEST;
    companions &= ~opened;
    /* If it was blocked in earnest, as in a handler, it stays so. */
    bool blocks = named & ~opened & ~before & SAMPLE_BIT;
    if (blocks && actions_program_handles())
        timers_pause();
    int result = real(how, set, old);
    if (result == 0 && old && pretended)
        sigaddset(old, SAMPLE_SIGNAL);
    if (result == 0 && blocks)
        masks_open();
    else if (opened & SAMPLE_BIT || !(before & SAMPLE_BIT))
        timers_resume();
    return result;
}

static void note_yield(uint64_t blocked)
{
    state = YIELDED;
    companions = blocked & ~SAMPLE_BIT;
}

void masks_yield(void)
{
    if (state != PRETENDING || !pretends(signal_mask_change(SIG_BLOCK, 0)))
        return;
    uint64_t before = signal_mask_change(SIG_BLOCK, SAMPLE_BIT);
    if (!(before & SAMPLE_BIT))
        note_yield(before);
}

/* Under another mask the thread may be in a handler, which no sample may interrupt. */
void masks_retake(void)
{
    if (state == YIELDED && actions_are_shared() &&
        signal_mask_change(SIG_BLOCK, 0) == (companions | SAMPLE_BIT))
        masks_open();
}

/* The kernel lets a thread repeat any sender's details only to its own id, which for
 * rt_sigqueueinfo stands for the whole process. */
static void send_again(siginfo_t *info)
{
    int saved_errno = errno;
    if (info->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), thread_id(), SAMPLE_SIGNAL, info);
    else
        syscall(SYS_rt_sigqueueinfo, thread_id(), SAMPLE_SIGNAL, info);
    errno = saved_errno;
}

bool masks_put_off(siginfo_t *info, ucontext_t *context)
{
    if (!pretends(signal_mask_of(&context->uc_sigmask)))
        return false;
    note_yield(signal_mask_of(&context->uc_sigmask));
    closed = true;
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
    send_again(info);
    return true;
}

bool masks_were_closed(void)
{
    return closed;
}
