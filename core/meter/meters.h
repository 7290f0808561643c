/* Charges what a thread's CPU time, page faults and PAPI events grow by to the node that it is in.
 * Each function takes the calling thread. None changes errno. */
#pragma once

#include "core/record/thread.h"
#include "core/settings.h"

/* Starts the meters that the settings ask for, if any, in place of those that run. */
void meters_start(struct thread *thread);
void meters_stop(struct thread *thread);

/* For a rank that takes another's settings: gives it no value of what they do not ask for, rather
 * than zeros from here on. */
void meters_forget_others(const struct thread *thread, const struct settings *settings);

void meters_read(struct thread *thread, live_ref node);
void meters_read_after(struct thread *thread, const struct live_node *node, uint64_t end);

/* Charges all since the previous reading to `node`, unless the thread is paused. What a throttled
 * function uses goes to its caller, as its time does. */
static inline void meters_charge(struct thread *thread, live_ref node)
{
    if (thread->meters)
        meters_read(thread, node);
}

/* The same for a visit that ended at `end`, on the thread's clock. The CPU time of the readings
 * around it goes to the node that the thread is back in, as their time does. */
static inline void meters_charge_visit(struct thread *thread, const struct live_node *node,
                                       uint64_t end)
{
    if (thread->meters)
        meters_read_after(thread, node, end);
}
