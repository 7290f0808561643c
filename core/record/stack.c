#include "core/record/stack.h"

#include "core/live/permanent.h"
#include "core/loader.h"
#include "core/own_stack.h"
#include "core/record/plugins.h"
#include "core/record/recorder.h"
#include "core/record/thread.h"
#include "core/thunks.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>

enum { OWN_FRAMES = 12 }; /* at most this many lie between here and the program */

static int (*unw_backtrace)(void **frames, int size);
static char problem[256] = "this pmpiprof was built without libunwind";

static void load_libunwind(void)
{
#ifdef PMPIPROF_LIBUNWIND_FILE
    const struct import imports[] = {{"unw_backtrace", &unw_backtrace}, {0}};
    if (loader_open(PMPIPROF_LIBUNWIND_FILE, imports) != STATUS_OK)
        snprintf(problem, sizeof problem, "%s", status_message());
#endif
}

enum status stack_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libunwind);
    return unw_backtrace ? STATUS_OK : status_fail(STATUS_SYSTEM, "%s", problem);
}

/* libunwind remembers the shape of each frame by its address, and cannot be made to forget. So once
 * it has seen a plugin, and anything has been unloaded, libc's slower unwinder takes over. So it
 * does with patched functions, whose thunks libunwind's short cut cannot follow. */
static int unwind(void **frames, int most)
{
#if defined(__aarch64__)
    return backtrace(frames, most); /* libunwind's would stop at a signed return address */
#else
    static _Atomic uint64_t unloads_at_first_plugin = UINT64_MAX;
    uint64_t unloads = plugins_unloads();
    if (unloads > unloads_at_first_plugin || thunks.start)
        return backtrace(frames, most);
    int count = unw_backtrace(frames, most);
    for (int i = 0; i < count && unloads < unloads_at_first_plugin; i++)
        if (!permanent_contains((uintptr_t)frames[i] - 1))
            unloads_at_first_plugin = unloads;
    return count;
#endif
}

struct request {
    struct stack *stack;
    unsigned wanted;
};

static void add_outer_frames(struct stack *stack, unsigned wanted)
{
    if (stack_load() != STATUS_OK) {
        recorder_warn("callers needs libunwind, so MPI calls are keyed by call site alone: %s",
                      status_message());
        return;
    }
    void *frames[OWN_FRAMES + (1 + THUNK_FRAMES) * MOST_CALLERS];
    int count = unwind(frames, (int)(OWN_FRAMES + (thunks.start ? 1 + THUNK_FRAMES : 1) * wanted));
    /* libunwind 1.3 gives the byte before each return address. */
    int at = 0;
    while (at < count && stack->frames[0] - (uintptr_t)frames[at] > 1)
        at++;
    uintptr_t shortfall = at < count ? stack->frames[0] - (uintptr_t)frames[at] : 0;
    /* The frame after a thunk's own is the one that the thunk stands for. */
    while (at < count && (at += 1 + THUNK_FRAMES * thunks_hold((uintptr_t)frames[at])) < count &&
           stack->count < wanted && frames[at])
        stack->frames[stack->count++] = thunks_resolve((uintptr_t)frames[at] + shortfall);
}

/* libunwind reads and writes files, which would make every MPI call a cancellation point. */
static void answer(void *context)
{
    const struct request *request = context;
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    add_outer_frames(request->stack, request->wanted);
    pthread_setcancelstate(state, &state);
}

void stack_of_callers(struct stack *stack, uintptr_t site, unsigned wanted)
{
    stack->frames[0] = site;
    stack->count = 1;
    if (wanted <= 1)
        return;
    uint64_t start = clock_ticks();
    struct request request = {stack, wanted < MOST_CALLERS ? wanted : MOST_CALLERS};
    own_stack_run_open(answer, &request);
    this_thread->live.extra_ticks += ticks_between(start, clock_ticks());
}
