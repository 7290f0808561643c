/* Has the processor raise SIGTRAP after each instruction. */
#pragma once

#include <ucontext.h>

enum { TRAP_FLAG = 0x100 };

static inline void set_stepping(int is_on)
{
    __asm__ volatile("sub $128, %%rsp; pushfq; andq %0, (%%rsp); orq %1, (%%rsp); popfq;"
                     "add $128, %%rsp" ::"r"(~(long)TRAP_FLAG),
                     "r"(is_on ? (long)TRAP_FLAG : 0)
                     : "memory", "cc");
}

/* For the signal's handler. */
static inline void stop_stepping(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}
