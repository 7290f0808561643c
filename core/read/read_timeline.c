/* The rank's timeline: its threads' chunks and open visits, with ticks turned into dates. */
#include "core/array.h"
#include "core/clock.h"
#include "core/read/reading.h"

#include <stdlib.h>

/* A thread's latest visit, to which its next messages belong. */
struct latest {
    uint64_t began;
    uint32_t event;
    bool is_kept;
};

struct tracing {
    struct reading *reading;
    struct timeline *timeline;
    uint32_t most_events;
    size_t pause_room;
    bool is_short; /* of memory */
    struct clock_scale scale;
    struct latest *latest; /* by a thread's number */
};

static uint64_t date_of(const struct tracing *tracing, uint64_t ticks)
{
    return clock_scale_date(&tracing->scale, ticks);
}

/* A running process may have added the node since the tree was read. Then the visit is left out. */
static bool keep_event(struct tracing *tracing, live_ref ref, struct event event)
{
    struct timeline *timeline = tracing->timeline;
    event.node = reading_node(tracing->reading, ref);
    if (event.node == NONE || timeline->event_count == tracing->most_events)
        return false;
    if (tracing->reading->event_paths)
        tracing->reading->event_paths[timeline->event_count] = reading_path(tracing->reading, ref);
    timeline->events[timeline->event_count++] = event;
    return true;
}

static void add_event(struct tracing *tracing, const struct live_thread *thread, live_ref ref,
                      uint64_t began, uint64_t ticks, bool open)
{
    const struct reading *reading = tracing->reading;
    uint64_t start = date_of(tracing, began);
    struct event event = {
        .start = start,
        .duration = ticks_between(start, date_of(tracing, began + ticks)),
        .thread = reading_ref(reading, thread) == reading->header.main_thread ? 0 : thread->number,
        .open = open,
    };
    bool is_kept = keep_event(tracing, ref, event);
    /* As a signal's handler, a function may come between a call and its messages. */
    if (is_kept &&
        reading->profile->nodes[reading_node(tracing->reading, ref)].kind == NODE_FUNCTION)
        return;
    tracing->latest[thread->number] =
        (struct latest){began, tracing->timeline->event_count - 1, is_kept};
}

/* Its date is this host's, and is moved and stretched as the host's ticks are. */
static void add_device_event(struct tracing *tracing, const struct live_thread *thread,
                             const struct live_long_entry *entry)
{
    const struct live_header *header = &tracing->reading->header;
    double scale = tracing->scale.tick_length / header->tick_length;
    double since = (double)(int64_t)(entry->head.time - header->first_date) * scale;
    bool is_kept = keep_event(
        tracing, entry->head.number,
        (struct event){.start = clock_date_after(date_of(tracing, header->first_ticks), since),
                       .duration = entry->amount,
                       .thread = FIRST_TRACK + (uint16_t)entry->peer});
    tracing->latest[thread->number] =
        (struct latest){.event = tracing->timeline->event_count - 1, .is_kept = is_kept};
}

/* `kind` is that of a message. */
static void add_transfer(struct tracing *tracing, const struct live_thread *thread,
                         const struct live_entry *entry, enum live_entry_kind kind)
{
    struct latest latest = tracing->latest[thread->number];
    if (!latest.is_kept)
        return;
    struct transfer transfer = {
        .posted = latest.began + (uint64_t)entry->message.posted,
        .bytes = entry->message.bytes,
        .event = latest.event,
        .communicator = entry->number,
        .peer = (int32_t)(entry->what / ENTRY_KINDS),
        .tag = entry->message.tag,
        .is_receive = kind == ENTRY_RECEIVE || kind == ENTRY_LONG_RECEIVE,
    };
    if (kind >= ENTRY_LONG_SEND) {
        const struct live_long_entry *whole = (const void *)entry;
        transfer.posted = entry->time;
        transfer.bytes = whole->amount;
        transfer.peer = whole->peer;
        transfer.tag = whole->tag;
    }
    if (transfer.is_receive)
        transfer.lead =
            ticks_between(date_of(tracing, transfer.posted), date_of(tracing, latest.began));
    tracing->timeline->transfers[tracing->timeline->transfer_count++] = transfer;
}

static void add_link(struct tracing *tracing, const struct live_thread *thread,
                     const struct live_long_entry *entry, uint32_t form)
{
    struct latest latest = tracing->latest[thread->number];
    struct link link = {.posted = date_of(tracing, entry->head.time),
                        .event = latest.event,
                        .kind = form % ENTRY_LINK_KINDS,
                        .communicator = entry->head.number,
                        .number = (uint32_t)entry->amount,
                        .members = (uint32_t)(entry->amount >> 32),
                        .peer = entry->peer,
                        .tag = entry->tag,
                        .side = form / ENTRY_LINK_KINDS};
    if (link.kind >= LINK_KINDS || link.side > 2 || link.peer < PEER_UNKNOWN)
        tracing->reading->damaged = true;
    else if (latest.is_kept)
        tracing->timeline->links[tracing->timeline->link_count++] = link;
}

static void add_payload(struct tracing *tracing, const struct live_thread *thread,
                        const struct live_long_entry *entry)
{
    struct latest latest = tracing->latest[thread->number];
    if (latest.is_kept)
        tracing->timeline->payloads[tracing->timeline->payload_count++] =
            (struct payload){entry->head.time, entry->amount, latest.event};
}

static void add_membership(struct tracing *tracing, const struct live_long_entry *entry,
                           uint32_t side)
{
    tracing->timeline->memberships[tracing->timeline->membership_count++] =
        (struct membership){.of_messages = entry->head.number,
                            .of_collectives = (uint32_t)entry->head.time,
                            .members = (uint32_t)entry->amount,
                            .side = side,
                            .place = entry->peer};
}

static void add_pause(struct tracing *tracing, const struct live_long_entry *entry)
{
    struct reading *reading = tracing->reading;
    struct timeline_pause *pauses = array_reserve(reading->pauses, &tracing->pause_room,
                                                  reading->pause_count + 1, sizeof *pauses);
    tracing->is_short |= !pauses;
    if (!pauses)
        return;
    reading->pauses = pauses;
    pauses[reading->pause_count++] =
        (struct timeline_pause){date_of(tracing, entry->head.time),
                                clock_scale_span(&tracing->scale, entry->head.time, entry->amount)};
}

static void add_chunk(struct tracing *tracing, const struct live_chunk *chunk)
{
    const struct live_thread *thread = reading_record(tracing->reading, chunk->thread, LIVE_THREAD);
    if (!thread || thread->number > tracing->reading->thread_count) {
        tracing->reading->damaged = true;
        return;
    }
    for (size_t at = 0, length = live_chunk_length(chunk); at < length;) {
        const struct live_entry *entry = &chunk->entries[at];
        uint32_t what = __atomic_load_n(&entry->what, __ATOMIC_ACQUIRE), kind = what % ENTRY_KINDS;
        at += kind >= ENTRY_LONG_VISIT ? LONG_ENTRY : 1;
        if (!what || at > length)
            return;
        if (kind == ENTRY_VISIT)
            add_event(tracing, thread, what, entry->time, entry->number, false);
        else if (kind == ENTRY_LONG_VISIT)
            add_event(tracing, thread, entry->number, entry->time,
                      ((const struct live_long_entry *)entry)->amount, false);
        else if (kind <= ENTRY_LONG_RECEIVE)
            add_transfer(tracing, thread, entry, kind);
        else if (kind == ENTRY_DEVICE_VISIT)
            add_device_event(tracing, thread, (const void *)entry);
        else if (kind == ENTRY_LINK)
            add_link(tracing, thread, (const void *)entry, what / ENTRY_KINDS);
        else if (kind == ENTRY_PAYLOAD)
            add_payload(tracing, thread, (const void *)entry);
        else if (kind == ENTRY_MEMBERSHIP)
            add_membership(tracing, (const void *)entry, what / ENTRY_KINDS);
        else if (kind == ENTRY_PAUSE)
            add_pause(tracing, (const void *)entry);
        else
            tracing->reading->damaged = true;
    }
}

/* `entered` is on the thread's clock, for a thread that has been idle since the tracing began. */
static void add_open_visit(struct tracing *tracing, const struct live_thread *thread,
                           const struct live_node *node, uint64_t entered)
{
    uint64_t began = thread->traced ? node->began : entered + thread->lost_ticks;
    add_event(tracing, thread, reading_ref(tracing->reading, node), began,
              ticks_between(began, tracing->reading->now), true);
}

static void add_open_visits(struct tracing *tracing, const struct live_thread *thread)
{
    const struct reading *reading = tracing->reading;
    const struct live_node *call = reading_record(reading, thread->call, LIVE_NODE);
    if (call)
        add_open_visit(tracing, thread, call, thread->call_start);
    uint32_t index = reading_index(reading, thread->current, LIVE_NODE);
    for (; index != NONE; index = reading->branches[index].parent) {
        const struct live_node *node = (const void *)reading->branches[index].record;
        if (node->record.type != LIVE_NODE)
            break;
        if (reading->branches[index].open && node->entered != UNTIMED)
            add_open_visit(tracing, thread, node, node->entered);
    }
}

/* For the most that the chunks can hold, as threads may still be filling them. */
static bool make_room(struct tracing *tracing)
{
    struct reading *reading = tracing->reading;
    struct timeline *timeline = tracing->timeline;
    size_t entries = 0;
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));)
        if (record->type == LIVE_CHUNK)
            entries += live_chunk_length((const void *)record);
    tracing->most_events = (uint32_t)entries + reading->branch_count;
    tracing->latest = array_create(reading->thread_count + 1, sizeof *tracing->latest);
    timeline->events = array_create(tracing->most_events, sizeof *timeline->events);
    timeline->transfers = array_create(entries, sizeof *timeline->transfers);
    timeline->links = array_create(entries / LONG_ENTRY, sizeof *timeline->links);
    timeline->payloads = array_create(entries / LONG_ENTRY, sizeof *timeline->payloads);
    timeline->memberships = array_create(entries / LONG_ENTRY, sizeof *timeline->memberships);
    if (reading->has_paths)
        reading->event_paths = array_create(tracing->most_events, sizeof *reading->event_paths);
    return tracing->latest && timeline->events && timeline->transfers && timeline->links &&
           timeline->payloads && timeline->memberships &&
           (reading->event_paths || !reading->has_paths);
}

static int compare_events(const void *left, const void *right)
{
    const struct transfer *a = left, *b = right;
    return a->event != b->event ? COMPARE(a->event, b->event) : COMPARE(a->posted, b->posted);
}

static int compare_links(const void *left, const void *right)
{
    const struct link *a = left, *b = right;
    if (a->event != b->event)
        return COMPARE(a->event, b->event);
    return a->posted != b->posted ? COMPARE(a->posted, b->posted) : COMPARE(a->kind, b->kind);
}

static int compare_payloads(const void *left, const void *right)
{
    return COMPARE(((const struct payload *)left)->event, ((const struct payload *)right)->event);
}

static void add_all(struct tracing *tracing)
{
    const struct reading *reading = tracing->reading;
    struct timeline *timeline = tracing->timeline;
    timeline->traced = true;
    tracing->scale = reading_scale(reading);
    timeline->aligned = tracing->scale.aligned;
    timeline->clock_error = timeline->aligned ? tracing->scale.error : 0;
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));)
        if (record->type == LIVE_CHUNK)
            add_chunk(tracing, (const void *)record);
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        const struct live_thread *thread = (const void *)record;
        if (record->type != LIVE_THREAD || thread->number > reading->thread_count)
            continue;
        timeline->dropped += thread->dropped_events;
        add_open_visits(tracing, thread);
    }
    /* A call's messages may lie in its thread's next chunk, behind those of other threads. */
    if (reading->thread_count > 1) {
        qsort(timeline->transfers, timeline->transfer_count, sizeof *timeline->transfers,
              compare_events);
        qsort(timeline->links, timeline->link_count, sizeof *timeline->links, compare_links);
        qsort(timeline->payloads, timeline->payload_count, sizeof *timeline->payloads,
              compare_payloads);
    }
}

enum status read_timeline(struct reading *reading)
{
    if (!reading->header.traced)
        return STATUS_OK;
    struct tracing tracing = {.reading = reading, .timeline = &reading->rank->timeline};
    bool has_room = make_room(&tracing);
    if (has_room)
        add_all(&tracing);
    free(tracing.latest);
    if (has_room && !tracing.is_short)
        return STATUS_OK;
    rank_drop_timeline(reading->rank);
    return reading_warn(reading, "memory ran short, so the timeline was left out");
}
