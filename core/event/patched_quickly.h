/* The hot path of patched functions: see `struct patched_host`. */
#pragma once

#include "core/record/thread.h"

/* A thread's open visits form a stack, whose first has no function and the highest place. They
 * serve the timing alone. A function and those that it tail-calls have one place. */
struct patched_visit {
    uintptr_t place, function;
};

enum { MOST_PATCHED_VISITS = 4096 };

uintptr_t patched_enter_quickly(uintptr_t function, const uintptr_t *place);
bool patched_leave_quickly(const uintptr_t *place);

/* A signal's handler may push and pop at any point. Until the top has moved it does so in the same
 * slot, and what it leaves there must not look to the next handler like a visit that was left. */
static ALWAYS_INLINE void patched_push(struct thread *thread, struct patched_visit visit)
{
    struct patched_visit *top = thread->top_patched + 1;
    top->place = visit.place;
    atomic_signal_fence(memory_order_seq_cst);
    thread->top_patched = top;
    atomic_signal_fence(memory_order_seq_cst);
    *top = visit;
}

static ALWAYS_INLINE void patched_pop(struct thread *thread)
{
    struct patched_visit *top = thread->top_patched;
    top->place = UINTPTR_MAX;
    atomic_signal_fence(memory_order_seq_cst);
    thread->top_patched = top - 1;
}

/* Whether a tail call comes round to a function that is open at its place. That visit then ends, or
 * a loop of tail calls would nest without end. */
static ALWAYS_INLINE bool patched_comes_round(const struct thread *thread,
                                              struct patched_visit next)
{
    for (const struct patched_visit *visit = thread->top_patched; visit->place == next.place;
         visit--)
        if (visit->function == next.function)
            return true;
    return false;
}
