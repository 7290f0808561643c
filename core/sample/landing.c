#include "core/sample/landing.h"

#include "core/compiler.h"
#include "core/own_stack.h"
#include "core/signal_mask.h"
#include "core/thread_stack.h"

#include <errno.h>
#include <sys/auxv.h>

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51 /* as in Linux; older headers lack it */
#endif

/* A kernel that does not tell the size of its frame has none larger than USUAL_FRAME. */
enum { USUAL_FRAME = 5 << 10, HANDLER_FRAMES = 1 << 10 };

static THREAD_LOCAL char *own;
static THREAD_LOCAL stack_t programs; /* while `own` stands in for it */

static size_t least_size(void)
{
    int saved_errno = errno;
    size_t frame = getauxval(AT_MINSIGSTKSZ);
    errno = saved_errno;
    return (frame ? frame : USUAL_FRAME) + HANDLER_FRAMES;
}

/* Puts the profiler's stack in `*stack` if that one will not do. */
static bool stand_in(stack_t *stack)
{
    if (!(stack->ss_flags & SS_DISABLE) && stack->ss_size >= least_size())
        return false;
    if (!own && !(own = own_stack_take()))
        return false;
    programs = stack->ss_size ? *stack : (stack_t){.ss_flags = SS_DISABLE};
    *stack = (stack_t){.ss_sp = own, .ss_size = OWN_STACK_SIZE};
    thread_stack_forget_signal_stack();
    return true;
}

bool landing_prepare(void)
{
    stack_t stack;
    if (syscall(SYS_sigaltstack, NULL, &stack) != 0 || stack.ss_flags & SS_ONSTACK)
        return false;
    if (stand_in(&stack))
        syscall(SYS_sigaltstack, &stack, NULL);
    return true;
}

void landing_prepare_on_return(ucontext_t *context)
{
    if (!own && context->uc_stack.ss_size == 0)
        stand_in(&context->uc_stack);
}

stack_t landing_suspend(void)
{
    stack_t none = {.ss_flags = SS_DISABLE}, suspended = none;
    syscall(SYS_sigaltstack, &none, &suspended);
    return suspended;
}

void landing_resume(const stack_t *suspended)
{
    signal_mask_change(SIG_BLOCK, ALL_SIGNALS);
    syscall(SYS_sigaltstack, suspended, NULL);
}

bool landing_is_unasked(const stack_t *stack)
{
    return own && stack->ss_sp == own && !programs.ss_size;
}

void landing_release(void)
{
    stack_t stack;
    if (!own || syscall(SYS_sigaltstack, NULL, &stack) != 0 ||
        (stack.ss_sp == own && syscall(SYS_sigaltstack, &programs, NULL) != 0))
        return;
    own_stack_give_back(own);
    thread_stack_forget_signal_stack();
    own = NULL;
}

static void hide_own(stack_t *stack)
{
    if (!own || stack->ss_sp != own)
        return;
    int running_on_it = programs.ss_size ? stack->ss_flags & SS_ONSTACK : 0;
    *stack = programs;
    stack->ss_flags |= running_on_it;
}

int landing_change(sigaltstack_function *real, const stack_t *stack, stack_t *old)
{
    uint64_t blocked = signal_mask_change(SIG_BLOCK, ALL_SIGNALS);
    int result = real(stack, old);
    int saved_errno = errno;
    if (result == 0 && old)
        hide_own(old);
    if (result == 0 && stack)
        landing_prepare();
    signal_mask_change(SIG_SETMASK, blocked);
    errno = saved_errno;
    return result;
}
