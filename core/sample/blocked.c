/* Looks do not come at even times: on a shared core they come late while the thread runs. So a look
 * only says where the thread is, and the kernel's counts say for how long it was blocked. */
#include "core/sample/blocked.h"

#include "core/sample/timers.h"
#include "core/thread_id.h"

#include <unistd.h>

/* Blocked time that no look saw goes to the next sample, up to this many gaps between looks. */
enum { CARRIED_GAPS = 4 };

/* A thread is passed over if it ran for all but this part of the time. */
enum { NEGLIGIBLE_PART = 50 };

static bool was_refused;

/* Advances while the thread neither runs nor waits for a core. */
static uint64_t blocked_clock(const struct watched *watched)
{
    uint64_t core_wait = kernel_core_wait_of(watched->id);
    return watched->looked_at - watched->cpu_time - (core_wait == NO_COUNT ? 0 : core_wait);
}

struct watched blocked_begin(void)
{
    return (struct watched){.thread = sampled_thread_self(), .id = thread_id()};
}

static ucontext_t context_of(const struct kernel_call *made)
{
    ucontext_t context = {0};
#if defined(__x86_64__)
    context.uc_mcontext.gregs[REG_RSP] = (greg_t)made->stack;
    context.uc_mcontext.gregs[REG_RIP] = (greg_t)made->address;
#elif defined(__aarch64__)
    context.uc_mcontext.sp = made->stack;
    context.uc_mcontext.pc = made->address;
#else
    (void)made;
#endif
    return context;
}

/* A pool's idle workers and MPI's own threads wait for locks and sockets, and hold up no one. */
static bool counts(const struct watched *watched, enum block_cause cause)
{
    return sampled_thread_is_main(watched->thread) || cause == BLOCK_FILE || cause == BLOCK_PAGE ||
           cause == BLOCK_FILE_LOCK;
}

/* Returns false if the time should go to a later sample. */
static bool take_sample(struct watched *watched, const struct kernel_call *made,
                        uint64_t nanoseconds)
{
    static struct page_copies copies;
    struct system_call call;
    ucontext_t context = context_of(made);
    struct walk walk;
    walk.context = &context;
    walk.pages = pages_copied_to(&copies);
    system_call_describe(&call, watched->id, made, &walk.pages);
    watched->is_idle = !counts(watched, call.cause);
    if (watched->is_idle)
        return true;
    struct sample sample = sampled_thread_walk(watched->thread, &walk);
    was_refused |= copies.were_refused;
    sample.state |= FRAME_BLOCKED;
    sample.system_call = &call;
    sample.nanoseconds = nanoseconds;
    /* If the thread has run since, its stack and its descriptors may have changed. */
    return timers_time_of(watched->id) == watched->cpu_time && frames_add(&walk, sample);
}

static void settle(struct watched *watched, uint64_t clock)
{
    watched->charged = clock;
    watched->longest_gap = 0;
}

void blocked_look(struct watched *watched)
{
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC), cpu_time = timers_time_of(watched->id);
    uint64_t elapsed = now - watched->looked_at, ran = cpu_time - watched->cpu_time;
    bool is_first = !watched->looked_at, is_main = sampled_thread_is_main(watched->thread);
    watched->looked_at = now;
    watched->cpu_time = cpu_time;
    if (is_first || !sampled_thread_is_due(watched->thread)) {
        settle(watched, blocked_clock(watched));
        return;
    }
    if (elapsed > watched->longest_gap)
        watched->longest_gap = elapsed;
    if (ran ? ran > elapsed - elapsed / NEGLIGIBLE_PART : watched->is_idle && !is_main)
        return;
    watched->is_idle = false;
    struct kernel_call made;
    enum thread_state state = kernel_thread_state(watched->id, &made);
    was_refused |= state == THREAD_UNTOLD;
    if (state != THREAD_BLOCKED)
        return;
    uint64_t clock = blocked_clock(watched), owed = ticks_between(watched->charged, clock);
    uint64_t most = elapsed + (is_main ? CARRIED_GAPS * watched->longest_gap : 0);
    if (!owed || take_sample(watched, &made, owed < most ? owed : most))
        settle(watched, clock);
}

bool blocked_was_refused(void)
{
    return was_refused;
}
