#include "core/event/patched.h"

#include "core/event/function.h"
#include "core/event/patched_quickly.h"
#include "core/event/threads.h"
#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "core/thread_stack.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The program's allocator may be the function that is starting, and UCX hooks mmap. */
static bool has_visits(struct thread *thread)
{
    if (thread->patched)
        return true;
    long address = syscall(SYS_mmap, NULL, MOST_PATCHED_VISITS * sizeof *thread->patched,
                           PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    if (address == -1)
        return false;
    thread->top_patched = (struct patched_visit *)address;
    thread->top_patched->place = UINTPTR_MAX;
    atomic_signal_fence(memory_order_seq_cst);
    thread->patched = thread->top_patched;
    return true;
}

/* Ends the visits above `kept`. */
static void end_above(struct thread *thread, const struct patched_visit *kept)
{
    for (; thread->top_patched > kept; patched_pop(thread)) {
        /* An error handler may have thrown or jumped out of an MPI call. */
        if (thread->live.call && thread->top_patched->place >= thread->call_frame)
            thread->live.call = 0;
        if (!thread->live.call)
            function_end_visit(thread, thread->top_patched->function);
    }
}

/* Whether a thread that is at `here` has left the visit. Going to a coroutine's stack or a signal
 * stack leaves none on the thread's own, and coming back leaves all that were there. */
static bool has_left(const struct patched_visit *visit, uintptr_t here)
{
    bool is_elsewhere = thread_stack_excludes(visit->place);
    return is_elsewhere != thread_stack_excludes(here) ? is_elsewhere : visit->place < here;
}

static void end_left_visits(struct thread *thread, uintptr_t here)
{
    const struct patched_visit *kept = thread->top_patched;
    if (kept->place >= here)
        return;
    if (thread_stack_may_learn())
        own_stack_learn_thread();
    if (thread_stack_is_signal_stack()) /* which may be a local array */
        return;
    while (kept > thread->patched && has_left(kept, here))
        kept--;
    end_above(thread, kept);
}

/* The visit gets no thunk, and so must end at once. */
static void count_without_time(struct thread *thread, uintptr_t function, bool is_too_deep)
{
    static atomic_bool is_said[2];
    function_begin_visit(thread, function);
    function_end_visit(thread, function);
    if (is_said[is_too_deep] || atomic_exchange(&is_said[is_too_deep], true))
        return;
    recorder_warn("instrumented functions %s %d %s; further calls are counted, but their time goes "
                  "to their callers. Use fewer patterns",
                  is_too_deep ? "nest more than" : "are called from about",
                  is_too_deep ? MOST_PATCHED_VISITS - 1 : THUNK_COUNT,
                  is_too_deep ? "deep" : "places");
}

struct request {
    uintptr_t function;
    const uintptr_t *place;
    uintptr_t answer;
};

static void enter(struct thread *thread, struct request *request)
{
    /* A signal's handler that has interrupted the store could not get a node. */
    if (thread->live.call || store_lock_would_fail() || !has_visits(thread))
        return;
    struct patched_visit visit = {(uintptr_t)request->place, request->function};
    bool is_tail_call = thunks_hold(*request->place);
    end_left_visits(thread, visit.place + !is_tail_call);
    while (patched_comes_round(thread, visit))
        end_above(thread, thread->top_patched - 1);
    /* A coroutine's first function may have the return address 0, which marks a free thunk. */
    bool needs_thunk = !is_tail_call && *request->place;
    uintptr_t thunk = needs_thunk ? thunks_find(*request->place, true) : PATCHED_JUMP;
    bool is_too_deep = thread->top_patched == thread->patched + MOST_PATCHED_VISITS - 1;
    if (is_too_deep || (needs_thunk && !thunk)) {
        count_without_time(thread, visit.function, is_too_deep);
        return;
    }
    function_begin_visit(thread, visit.function);
    patched_push(thread, visit);
    request->answer = thunk;
}

/* A coroutine's visit may have been ended while it was suspended. */
static void leave(struct thread *thread, struct request *request)
{
    const struct patched_visit *kept = thread->top_patched;
    while (kept > thread->patched && kept->place != (uintptr_t)request->place)
        kept--;
    if (kept == thread->patched)
        return;
    while (kept->place == (uintptr_t)request->place)
        kept--;
    end_above(thread, kept);
}

static void leave_innermost(struct thread *thread, struct request *request)
{
    request->place = (const uintptr_t *)thread->top_patched->place;
    leave(thread, request);
}

/* Above a visit that the jump leaves, there may be some on a signal stack with any address. */
static void jump(struct thread *thread, struct request *request)
{
    if (thread_stack_may_learn())
        own_stack_learn_thread();
    const struct patched_visit *kept = thread->top_patched;
    for (const struct patched_visit *visit = kept; visit > thread->patched; visit--)
        if (has_left(visit, (uintptr_t)request->place) && !thread_stack_excludes(visit->place))
            kept = visit - 1;
    while (kept > thread->patched && has_left(kept, (uintptr_t)request->place))
        kept--;
    end_above(thread, kept);
}

static uintptr_t guarded(void (*step)(struct thread *, struct request *), struct request request)
{
    if (busy_frame)
        return PATCHED_JUMP;
    int saved_errno = errno;
    busy_frame = (uintptr_t)__builtin_frame_address(0);
    struct thread *thread = thread_get_recording();
    if (thread)
        step(thread, &request);
    busy_frame = 0;
    errno = saved_errno;
    return request.answer;
}

static uintptr_t enter_slowly(uintptr_t function, const uintptr_t *place)
{
    return guarded(enter, (struct request){.function = function, .place = place});
}

static void leave_slowly(const uintptr_t *place)
{
    if (this_thread->patched)
        guarded(leave, (struct request){.place = place});
}

static void unwind(void)
{
    if (this_thread->patched)
        guarded(leave_innermost, (struct request){0});
}

void patched_jump(uintptr_t stack_pointer)
{
    if (busy_frame < stack_pointer) /* a signal's handler jumps out of a slow path */
        busy_frame = 0;
    if (this_thread->patched)
        guarded(jump, (struct request){.place = (const uintptr_t *)stack_pointer});
}

const struct patched_host patched_host = {.enter_quickly = patched_enter_quickly,
                                          .enter_slowly = enter_slowly,
                                          .leave_quickly = patched_leave_quickly,
                                          .leave_slowly = leave_slowly,
                                          .unwind = unwind,
                                          .thunks = &thunks};
