/* Records the timeline: each thread appends to a chunk of its own in the live file. Times are on
 * the process's clock, which runs on in a pause. Nothing here changes errno. */
#pragma once

#include "core/record/thread.h"
#include "core/waits/log.h"

/* Starts or stops the calling thread's tracing, as the settings and the rank's number say. */
void trace_follow_settings(struct thread *thread);

/* The slow path of trace_visit(). */
void trace_visit_slowly(struct thread *thread, live_ref node, uint64_t began, uint64_t end);

static ALWAYS_INLINE bool trace_is_on(const struct thread *thread)
{
    return UNLIKELY(thread->live.traced);
}

/* What the process's clock showed, just now, when the thread's showed `time`. */
static ALWAYS_INLINE uint64_t trace_time(const struct thread *thread, uint64_t time)
{
    return time + thread->live.lost_ticks;
}

/* An entry counts once it has its `what`, so that a reader never sees half of one. */
static ALWAYS_INLINE void trace_publish(struct live_entry *entry, uint32_t what)
{
    __atomic_store_n(&entry->what, what, __ATOMIC_RELEASE);
}

/* Takes `count` entries of the thread's chunk; null if it has too few. A signal's handler may be
 * a patched function, and take some or open another chunk meanwhile. So the last step is one
 * instruction, which needs no lock, and fails if that has happened. */
static ALWAYS_INLINE struct live_entry *trace_take(struct thread *thread, size_t count)
{
    struct live_entry *entry = thread->next_entry;
    uintptr_t next = (uintptr_t)entry + count * sizeof *entry;
    if (UNLIKELY(next > (uintptr_t)thread->entries_end))
        return NULL;
#if defined(__x86_64__)
    bool is_taken;
    __asm__("cmpxchg %[next], %[place]"
            : "=@ccz"(is_taken), [place] "+m"(thread->next_entry), "+a"(entry)
            : [next] "r"(next));
    return LIKELY(is_taken) ? entry : NULL;
#else
    thread->next_entry = entry + count;
    return entry;
#endif
}

/* As trace_visit(), but false where that would take the slow path. */
static ALWAYS_INLINE bool trace_visit_quickly(struct thread *thread, const struct live_node *node,
                                              uint64_t began, uint64_t now)
{
    uint64_t length = trace_time(thread, now) - began;
    struct live_entry *entry = LIKELY(length <= UINT32_MAX) ? trace_take(thread, 1) : NULL;
    if (UNLIKELY(!entry))
        return false;
    entry->time = began;
    entry->number = (uint32_t)length;
    trace_publish(entry, thread_ref(thread, node));
    return true;
}

/* Adds a visit that has just ended, at `now` on the thread's clock. */
static ALWAYS_INLINE void trace_visit(struct thread *thread, const struct live_node *node,
                                      uint64_t began, uint64_t now)
{
    if (!trace_visit_quickly(thread, node, began, now))
        trace_visit_slowly(thread, thread_ref(thread, node), began, trace_time(thread, now));
}

/* `start` is a date and `length` in nanoseconds. `bytes` are those of a copy or a fill, or 0. */
void trace_device_visit(struct thread *thread, const struct live_node *node, uint16_t track,
                        uint64_t start, uint64_t length, uint64_t bytes);

struct traced_message {
    uint64_t began; /* of the call that counts it */
    uint64_t posted, bytes;
    uint32_t communicator;
    int32_t peer, tag;
    bool is_receive;
};

/* Adds a message to the call that has just ended. */
void trace_message(struct thread *thread, const struct traced_message *message);

/* Likewise a link, whose `posted` is in ticks. */
void trace_link(struct thread *thread, const struct logged_link *link);

/* Likewise the bytes of a collective or of a one-sided operation. */
void trace_payload(struct thread *thread, uint64_t sent, uint64_t received);

/* It belongs to no call, so it is kept in a pause too. False if there was no room. */
bool trace_membership(struct thread *thread, const struct membership *membership);

/* The main thread was paused for `ticks` since its last call, before the one that `began`. */
void trace_pause(struct thread *thread, uint64_t began, uint64_t ticks);
