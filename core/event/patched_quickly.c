/* This is compiled to use the general registers alone, and calls nothing. */
#include "core/event/patched_quickly.h"

#include "core/event/function.h"
#include "core/record/state.h"
#include "core/thunks.h"

static ALWAYS_INLINE void count_visit(struct live_node *node, uint64_t ticks)
{
#if defined(__x86_64__)
    /* These forms leave all but the low half of xmm15 as it is, unlike AVX's. */
    uint64_t saved;
    __asm__("movlps %%xmm15, %[saved]\n"
            "cvtsi2sdq %[ticks], %%xmm15\n"
            "mulsd %%xmm15, %%xmm15\n"
            "addsd %[squares], %%xmm15\n"
            "movlps %%xmm15, %[squares]\n"
            "movlps %[saved], %%xmm15"
            : [saved] "=m"(saved), [squares] "+m"(node->squares)
            : [ticks] "r"(ticks));
    node_count_ticks(node, ticks);
#else
    node_count_visit(node, ticks);
#endif
}

static ALWAYS_INLINE bool end_top(struct thread *thread)
{
    uintptr_t function = thread->top_patched->function;
    if (!function_exit_quickly(thread, function, 0, thread_counter, count_visit) &&
        !function_exit_quickly(thread, function, GATE_DETOUR, thread_counter, count_visit) &&
        !function_exit_quickly(thread, function, GATE_METERED, thread_counter, count_visit))
        return false;
    patched_pop(thread);
    return true;
}

static ALWAYS_INLINE bool begin(struct thread *thread, struct patched_visit visit)
{
    if (UNLIKELY(thread->top_patched == thread->patched + MOST_PATCHED_VISITS - 1) ||
        (!function_enter_quickly(thread, visit.function, 0, thread_counter) &&
         !function_enter_quickly(thread, visit.function, GATE_DETOUR, thread_counter) &&
         !function_enter_quickly(thread, visit.function, GATE_METERED, thread_counter)))
        return false;
    patched_push(thread, visit);
    return true;
}

static ALWAYS_INLINE bool is_ready(const struct thread *thread)
{
    return LIKELY(thread->patched && clock_uses_counter);
}

/* What runs inside an MPI call, such as a reduction's operator, is part of that call. */
static ALWAYS_INLINE uintptr_t decline(const struct thread *thread)
{
    bool is_unrecorded = thread->live.call || busy_frame || recorder_state > RECORDER_ON;
    return is_unrecorded ? PATCHED_JUMP : PATCHED_ASK_SLOWLY;
}

static NEVER_INLINE uintptr_t enter_by_tail_call(struct thread *thread, struct patched_visit visit)
{
    while (patched_comes_round(thread, visit))
        if (!end_top(thread))
            return decline(thread);
    return begin(thread, visit) ? PATCHED_JUMP : decline(thread);
}

uintptr_t patched_enter_quickly(uintptr_t function, const uintptr_t *place)
{
    struct thread *thread = this_thread;
    struct patched_visit visit = {(uintptr_t)place, function};
    if (!is_ready(thread))
        return decline(thread);
    if (UNLIKELY(thread->top_patched->place <= visit.place))
        return thread->top_patched->place == visit.place && thunks_hold(*place)
                   ? enter_by_tail_call(thread, visit)
                   : decline(thread);
    uintptr_t thunk = thunks_find(*place, false);
    return LIKELY(thunk && begin(thread, visit)) ? thunk : decline(thread);
}

bool patched_leave_quickly(const uintptr_t *place)
{
    struct thread *thread = this_thread;
    if (!is_ready(thread) || UNLIKELY(thread->top_patched->place != (uintptr_t)place))
        return false;
    do {
        if (UNLIKELY(!end_top(thread)))
            return false;
    } while (UNLIKELY(thread->top_patched->place == (uintptr_t)place));
    return true;
}
