#include "core/record/trace.h"

#include "core/live/store.h"
#include "core/record/busy.h"
#include "core/record/recorder.h"

#include <inttypes.h>

/* A thread's chunks double in size, so a thread that does little takes little. */
enum { FIRST_CHUNK = 1 << 10, LARGEST_CHUNK = 1 << 16 };

static size_t bytes_taken; /* under the store's lock */

/* Visits that began before the tracing did. */
static void date_open_visits(struct thread *thread)
{
    for (struct live_node *node = thread_at(thread, thread->live.current);
         node->record.type != LIVE_ANCHOR; node = thread_at(thread, node->parent))
        node->began = trace_time(thread, node->entered);
    if (thread->live.call)
        ((struct live_node *)thread_at(thread, thread->live.call))->began =
            trace_time(thread, thread->live.call_start);
}

void trace_follow_settings(struct thread *thread)
{
    const struct settings *settings = recorder_settings();
    bool wanted =
        settings->trace &&
        (!*store_header->job || settings_chooses_rank(settings->trace_ranks, store_header->rank));
    if (wanted && !thread->live.traced)
        date_open_visits(thread);
    thread->live.traced = wanted;
    thread_wish_links(thread, LINKS_TRACED, wanted);
    __atomic_store_n(&store_header->traced, wanted, __ATOMIC_RELAXED);
}

/* Null if it would bring the timeline past `limit` bytes, or if memory is short. */
static struct live_chunk *add_chunk(struct thread *thread, size_t size, size_t limit)
{
    if (!store_lock())
        return NULL;
    struct live_chunk *chunk =
        bytes_taken + size <= limit ? store_new_record(LIVE_CHUNK, size) : NULL;
    if (chunk) {
        bytes_taken += size;
        chunk->thread = thread_ref(thread, thread);
        store_publish(chunk);
    }
    store_unlock();
    return chunk;
}

static bool open_chunk(struct thread *thread)
{
    size_t size = thread->chunk_size ? thread->chunk_size : FIRST_CHUNK;
    uint64_t mebibytes = recorder_settings()->trace_memory;
    /* Under a limit on addresses the store is small, and the tree matters more. */
    size_t limit = mebibytes << 20 < store_capacity() / 2 ? mebibytes << 20 : store_capacity() / 2;
    struct live_chunk *chunk = add_chunk(thread, size, limit);
    if (!chunk)
        return false;
    thread->chunk_size = (uint32_t)(size < LARGEST_CHUNK ? 2 * size : size);
    /* Chunks lie ever higher, so between these two a signal's handler finds no room. */
    thread->next_entry = chunk->entries;
    atomic_signal_fence(memory_order_seq_cst);
    thread->entries_end = chunk->entries + live_chunk_length(chunk);
    return true;
}

/* Room for one long entry, or null. */
static struct live_long_entry *try_room(struct thread *thread)
{
    struct live_entry *entry = trace_take(thread, LONG_ENTRY);
    if (entry || thread->full_since)
        return (struct live_long_entry *)entry;
    uintptr_t was_busy = busy_frame;
    busy_frame = (uintptr_t)__builtin_frame_address(0);
    atomic_signal_fence(memory_order_seq_cst);
    while (!(entry = trace_take(thread, LONG_ENTRY)) && open_chunk(thread))
        continue;
    atomic_signal_fence(memory_order_seq_cst);
    busy_frame = was_busy;
    return (struct live_long_entry *)entry;
}

/* The same, but a timeline that has a gap stays shut, since messages are matched by counting them.
 */
static struct live_long_entry *take_room(struct thread *thread, uint64_t began)
{
    struct live_long_entry *entry = try_room(thread);
    if (entry || thread->full_since)
        return entry;
    thread->next_entry = thread->entries_end;
    thread->full_since = began;
    recorder_warn("the timeline ran out of room, with trace_memory at %" PRIu64 " MiB, and later "
                  "events were dropped; its export says how many. The profile's numbers are whole",
                  recorder_settings()->trace_memory);
    return NULL;
}

void trace_visit_slowly(struct thread *thread, live_ref node, uint64_t began, uint64_t end)
{
    /* A signal's handler that has interrupted the store may lose this visit, but no later ones. */
    struct live_long_entry *entry =
        store_lock_would_fail() ? try_room(thread) : take_room(thread, began);
    /* The regions around the last event are few, and without them the rest would have no frame. */
    if (!entry && began < thread->full_since) {
        struct live_chunk *chunk = add_chunk(thread, LIVE_ALIGNMENT, SIZE_MAX);
        entry = chunk ? (struct live_long_entry *)chunk->entries : NULL;
    }
    if (!entry) {
        thread->live.dropped_events++;
        return;
    }
    entry->head.time = began;
    entry->head.number = node;
    entry->amount = ticks_between(began, end);
    trace_publish(&entry->head, ENTRY_LONG_VISIT);
}

static void add_payload(struct thread *thread, uint64_t began, uint64_t sent, uint64_t received)
{
    struct live_long_entry *entry = take_room(thread, began);
    if (!entry)
        return;
    entry->head.time = sent;
    entry->amount = received;
    trace_publish(&entry->head, ENTRY_PAYLOAD);
}

void trace_device_visit(struct thread *thread, const struct live_node *node, uint16_t track,
                        uint64_t start, uint64_t length, uint64_t bytes)
{
    uint64_t now = clock_ticks();
    struct live_long_entry *entry = take_room(thread, now);
    if (!entry) {
        thread->live.dropped_events++;
        return;
    }
    entry->head.time = start;
    entry->head.number = thread_ref(thread, node);
    entry->amount = length;
    entry->peer = track;
    trace_publish(&entry->head, ENTRY_DEVICE_VISIT);
    if (bytes)
        add_payload(thread, now, bytes, 0);
}

static NEVER_INLINE void trace_long_message(struct thread *thread,
                                            const struct traced_message *message)
{
    struct live_long_entry *entry = take_room(thread, message->began);
    if (!entry)
        return;
    entry->head.time = message->posted;
    entry->head.number = message->communicator;
    entry->amount = message->bytes;
    entry->peer = message->peer;
    entry->tag = message->tag;
    trace_publish(&entry->head, message->is_receive ? ENTRY_LONG_RECEIVE : ENTRY_LONG_SEND);
}

void trace_message(struct thread *thread, const struct traced_message *message)
{
    int64_t posted = (int64_t)(message->posted - message->began);
    bool is_short = posted == (int32_t)posted &&
                    (message->bytes | (uint32_t)message->tag) <= UINT16_MAX &&
                    (uint32_t)message->peer <= UINT32_MAX / ENTRY_KINDS;
    struct live_entry *entry = LIKELY(is_short) ? trace_take(thread, 1) : NULL;
    if (UNLIKELY(!entry)) {
        trace_long_message(thread, message);
        return;
    }
    entry->message.posted = (int32_t)posted;
    entry->message.tag = (uint16_t)message->tag;
    entry->message.bytes = (uint16_t)message->bytes;
    entry->number = message->communicator;
    trace_publish(entry, (uint32_t)message->peer * ENTRY_KINDS +
                             (message->is_receive ? ENTRY_RECEIVE : ENTRY_SEND));
}

void trace_link(struct thread *thread, const struct logged_link *link)
{
    struct live_long_entry *entry = take_room(thread, trace_time(thread, thread->live.call_start));
    if (!entry)
        return;
    bool is_message = link_is_message(link->kind);
    entry->head.time = link->posted;
    entry->head.number = link->communicator;
    entry->amount = is_message ? 0 : (uint64_t)link->total << 32 | link->number;
    entry->peer = link->peer;
    entry->tag = link->tag;
    uint32_t form = (uint32_t)link->side * ENTRY_LINK_KINDS + link->kind;
    trace_publish(&entry->head, form * ENTRY_KINDS + ENTRY_LINK);
}

void trace_payload(struct thread *thread, uint64_t sent, uint64_t received)
{
    add_payload(thread, trace_time(thread, thread->live.call_start), sent, received);
}

bool trace_membership(struct thread *thread, const struct membership *membership)
{
    struct live_long_entry *entry = take_room(thread, clock_ticks());
    if (!entry)
        return false;
    entry->head.number = membership->of_messages;
    entry->head.time = membership->of_collectives;
    entry->amount = membership->members;
    entry->peer = membership->place;
    trace_publish(&entry->head, membership->side * ENTRY_KINDS + ENTRY_MEMBERSHIP);
    return true;
}

void trace_pause(struct thread *thread, uint64_t began, uint64_t ticks)
{
    struct live_long_entry *entry = take_room(thread, began);
    if (!entry)
        return;
    entry->head.time = began;
    entry->amount = ticks;
    trace_publish(&entry->head, ENTRY_PAUSE);
}
