/* The optional work around each visit. While a thread has any, its gate stays shut, and the slow
 * paths call these. A new kind of work adds a line to each. */
#pragma once

#include "core/meter/meters.h"
#include "core/record/recorder.h"
#include "core/record/trace.h"
#include "core/sample/sampler.h"

static inline uint32_t extras_gate(const struct thread *thread)
{
    bool has_detour = trace_is_on(thread) || !clock_uses_counter;
    return (thread->meters ? GATE_METERED : 0) | (has_detour ? GATE_DETOUR : 0);
}

static inline bool extras_are_on(const struct thread *thread)
{
    return thread->meters || trace_is_on(thread);
}

/* At the thread's first event, and at its first one after any news. */
static inline void extras_follow_settings(struct thread *thread)
{
    if (thread->settings_seen == settings_version || recorder_state != RECORDER_ON)
        return;
    thread->settings_seen = settings_version;
    meters_start(thread);
    trace_follow_settings(thread);
    sampler_follow_settings();
}

/* Before a visit begins, a pause begins or ends, or a profile is made. */
static inline void extras_enter(struct thread *thread)
{
    meters_charge(thread, thread_innermost(thread));
}

/* After a visit was counted. Its end is on the thread's clock. */
static inline void extras_leave(struct thread *thread, const struct live_node *node, uint64_t end)
{
    if (trace_is_on(thread))
        trace_visit(thread, node, node->began, end);
    if (kind_is(node->kind, KIND_CALL))
        meters_charge(thread, thread_ref(thread, node));
    else
        meters_charge_visit(thread, node, end);
}

/* When the thread exits, after its regions were ended. */
static inline void extras_end_thread(struct thread *thread)
{
    meters_stop(thread);
    thread->settings_seen = 0;
}
