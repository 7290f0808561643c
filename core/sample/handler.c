#include "core/sample/handler.h"

#include "core/sample/landing.h"
#include "core/sample/timers.h"
#include "core/signal_mask.h"

#ifdef __x86_64__
#include "core/shadow_stack.h"

static bool lies_in(const stack_t *stack, uintptr_t address)
{
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

/* Copies the kernel's frame to the interrupted stack, and turns the original into the handler's
 * start. The handler returns through the copy, so nothing stays on the signal stack. */
static bool start_on_interrupted_stack(const struct sigaction *action, int number, siginfo_t *info,
                                       ucontext_t *context, uint64_t blocked)
{
    enum { RED_ZONE = 128, ALIGNMENT = 64, TRAP_FLAG = 0x100, DIRECTION_FLAG = 0x400 };
    const stack_t *stack = &context->uc_stack;
    greg_t *registers = context->uc_mcontext.gregs;
    /* A shadow stack would refuse a return that no call led to. */
    if (!lies_in(stack, (uintptr_t)context) || lies_in(stack, (uintptr_t)registers[REG_RSP]) ||
        shadow_stack_is_on())
        return false;
    uintptr_t frame = (uintptr_t)context - sizeof(void *); /* starts with the return address */
    uintptr_t top = (uintptr_t)stack->ss_sp + stack->ss_size;
    uintptr_t shift = ((uintptr_t)registers[REG_RSP] - RED_ZONE - top) & -(uintptr_t)ALIGNMENT;
    // NOLINTBEGIN(performance-no-int-to-ptr)
    memcpy((void *)(frame + shift), (void *)frame, top - frame);
    ucontext_t *copy = (void *)((uintptr_t)context + shift);
    if (context->uc_mcontext.fpregs)
        copy->uc_mcontext.fpregs = (void *)((uintptr_t)context->uc_mcontext.fpregs + shift);
    // NOLINTEND(performance-no-int-to-ptr)
    context->uc_mcontext.fpregs = NULL; /* the kernel then resets them, as for any handler */
    registers[REG_RIP] = (greg_t)action->sa_sigaction;
    registers[REG_RSP] = (greg_t)frame + (greg_t)shift;
    registers[REG_RDI] = number;
    registers[REG_RSI] = (greg_t)info + (greg_t)shift;
    registers[REG_RDX] = (greg_t)copy;
    registers[REG_RAX] = 0;
    registers[REG_EFL] &= ~(TRAP_FLAG | DIRECTION_FLAG);
    memcpy(&context->uc_sigmask, &blocked, sizeof blocked);
    return true;
}
#else
#define start_on_interrupted_stack(action, number, info, context, blocked) false
#endif

void handler_run(const struct sigaction *action, int number, siginfo_t *info, ucontext_t *context)
{
    uint64_t blocked = signal_mask_of(&context->uc_sigmask) & ~SIGNAL_BIT(number);
    blocked |= signal_mask_of(&action->sa_mask);
    blocked |= action->sa_flags & SA_NODEFER ? 0 : SIGNAL_BIT(number);
    if ((!(action->sa_flags & SA_ONSTACK) || landing_is_unasked(&context->uc_stack)) &&
        start_on_interrupted_stack(action, number, info, context, blocked))
        return;
    /* The handler may leave no room on the signal stack for a sample. */
    blocked |= number == SAMPLE_SIGNAL ? 0 : SIGNAL_BIT(SAMPLE_SIGNAL);
    signal_mask_change(SIG_SETMASK, blocked);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
}
