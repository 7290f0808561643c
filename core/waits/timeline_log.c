#include "core/waits/timeline_log.h"

#include "core/array.h"
#include "core/waits/log_making.h"
#include "core/waits/times.h"

#include <stdlib.h>

/* What is known of an event. Once the calls are made, it has its call's index there, or NONE. */
enum { HAS_LINKS = 1, IS_OUTERMOST = 2, IS_NESTED = 4 };

struct maker {
    const struct timeline_source *source;
    const struct timeline *timeline;
    struct call_log *log;
    uint32_t *marks; /* by event */
    uint32_t next_pause;
    uint32_t last_node; /* of the latest call */
    bool spins;         /* the latest call is one or more polls that completed nothing */
};

static const struct node *node_of(const struct maker *maker, uint32_t event)
{
    return &maker->source->profile->nodes[maker->timeline->events[event].node];
}

/* A visit to the overflow node may be anything, unless it has links. */
static bool is_main_call(const struct maker *maker, uint32_t index)
{
    const struct event *event = &maker->timeline->events[index];
    enum node_kind kind = node_of(maker, index)->kind;
    uint64_t end = event->start + event->duration, run_end = maker->source->run_end;
    return event->thread == 0 && !event->open && event->start >= maker->source->run_start &&
           end >= event->start && (!run_end || event->start < run_end) &&
           (kind == NODE_MPI || (kind == NODE_OVERFLOW && maker->marks[index] & HAS_LINKS));
}

/* A call ends after those inside it, so it is met first on the way back. Returns how many are
 * outermost. */
static uint32_t mark_events(struct maker *maker)
{
    const struct timeline *timeline = maker->timeline;
    for (uint32_t i = 0; i < timeline->transfer_count; i++)
        maker->marks[timeline->transfers[i].event] = HAS_LINKS;
    for (uint32_t i = 0; i < timeline->link_count; i++)
        maker->marks[timeline->links[i].event] = HAS_LINKS;
    uint64_t next_start = UINT64_MAX;
    uint32_t count = 0;
    for (uint32_t i = timeline->event_count; i-- > 0;) {
        const struct event *event = &timeline->events[i];
        if (!is_main_call(maker, i))
            continue;
        bool is_nested = event->start >= next_start && event->start + event->duration > next_start;
        maker->marks[i] |= is_nested ? IS_NESTED : IS_OUTERMOST;
        next_start = is_nested || event->start > next_start ? next_start : event->start;
        count += !is_nested;
    }
    return count;
}

static uint64_t paused_before(struct maker *maker, uint64_t date)
{
    const struct timeline_source *source = maker->source;
    uint64_t paused = 0;
    while (maker->next_pause < source->pause_count &&
           source->pauses[maker->next_pause].date <= date)
        paused += source->pauses[maker->next_pause++].nanoseconds;
    return paused;
}

/* `nested` is the time of the calls inside it. */
static void add_call(struct maker *maker, uint32_t index, uint64_t nested)
{
    const struct event *event = &maker->timeline->events[index];
    struct call_log *log = maker->log;
    struct logged_call *last = log->call_count ? &log->calls[log->call_count - 1] : NULL;
    uint64_t previous_end = last ? last->end : log->run_start;
    uint64_t start = event->start > previous_end ? event->start : previous_end;
    uint64_t end = start + time_from(start, event->start + event->duration);
    end = log->finished && end > log->run_end ? log->run_end : end;
    uint64_t inside = time_from(nested, end - start), paused = paused_before(maker, end);
    bool is_idle = node_of(maker, index)->classes & CALL_POLL && !(maker->marks[index] & HAS_LINKS);
    if (last && is_idle && maker->spins && maker->last_node == event->node && !paused &&
        start - previous_end < SPIN_GAP) {
        last->end = end;
        last->inside += inside;
        return;
    }
    maker->spins = is_idle;
    maker->last_node = event->node;
    uint32_t path = maker->source->paths ? maker->source->paths[index] : NONE;
    log->calls[log->call_count++] = (struct logged_call){start,
                                                         end,
                                                         time_from(paused, start - previous_end),
                                                         inside,
                                                         path == NONE ? event->node : path,
                                                         .window = 1,
                                                         .follows = true,
                                                         .is_long = true};
}

static void add_calls(struct maker *maker)
{
    uint64_t nested = 0, nested_end = 0;
    for (uint32_t i = 0; i < maker->timeline->event_count; i++) {
        const struct event *event = &maker->timeline->events[i];
        uint32_t marks = maker->marks[i];
        if (marks & IS_NESTED) {
            uint64_t from = event->start > nested_end ? event->start : nested_end;
            nested_end = event->start + event->duration;
            nested += time_from(from, nested_end);
        } else if (marks & IS_OUTERMOST) {
            add_call(maker, i, nested);
            nested = 0;
        }
        maker->marks[i] = marks & IS_OUTERMOST ? maker->log->call_count - 1 : NONE;
    }
}

static bool is_in_run(const struct maker *maker, uint32_t index)
{
    uint64_t start = maker->timeline->events[index].start;
    return maker->marks[index] != NONE || !maker->log->finished || start < maker->log->run_end;
}

static void add_transfer(struct maker *maker, const struct transfer *transfer)
{
    bool only_starts =
        !transfer->is_receive && node_of(maker, transfer->event)->classes & CALL_NONBLOCKING;
    maker->log->links[maker->log->link_count++] = (struct logged_link){
        .posted = clock_scale_date(&maker->source->scale, transfer->posted),
        .call = only_starts ? NONE : maker->marks[transfer->event],
        .communicator = transfer->communicator,
        .peer = transfer->peer,
        .tag = transfer->tag,
        .total = NONE,
        .kind = transfer->is_receive ? LINK_RECEIVE : LINK_SEND,
    };
}

/* Every send has a transfer, so its completion is of use only to name the call. */
static void add_link(struct maker *maker, const struct link *link)
{
    uint32_t call = maker->marks[link->event];
    if (link->kind >= LINK_KINDS || (link->kind == LINK_SEND && call == NONE))
        return;
    bool is_message = link_is_message(link->kind);
    maker->log->links[maker->log->link_count++] = (struct logged_link){
        .posted = link->posted,
        .call = call,
        .communicator = link->communicator,
        .number = is_message ? 0 : link->number,
        .peer = link->peer,
        .tag = link->tag,
        .total = is_message ? NONE : link->members,
        .kind = (uint8_t)link->kind,
        .side = (uint8_t)link->side,
    };
}

static void fill_log(struct maker *maker)
{
    const struct timeline *timeline = maker->timeline;
    struct call_log *log = maker->log;
    add_calls(maker);
    if (log->finished)
        log_set_last_before(log, maker->source->last_before);
    else if (log->call_count)
        log->run_end = log->calls[log->call_count - 1].end;
    log_make_one_window(log);
    for (uint32_t i = 0; i < timeline->transfer_count; i++)
        if (is_in_run(maker, timeline->transfers[i].event))
            add_transfer(maker, &timeline->transfers[i]);
    for (uint32_t i = 0; i < timeline->link_count; i++)
        if (is_in_run(maker, timeline->links[i].event))
            add_link(maker, &timeline->links[i]);
    log_settle_links(log, maker->source->profile->job_size, false);
}

enum status timeline_log(const struct timeline_source *source, struct call_log *log)
{
    const struct timeline *timeline = source->timeline;
    *log = (struct call_log){
        .run_start = source->run_start,
        .run_end = source->run_end > source->run_start ? source->run_end : source->run_start,
        .clock_error = source->scale.error,
        .is_whole = true,
        .has_all_messages = true,
        .finished = source->run_end != 0,
        .paused = source->paused,
    };
    struct maker maker = {source, timeline, log,
                          .marks = array_create(timeline->event_count, sizeof *maker.marks)};
    if (maker.marks) {
        log->calls = array_create(mark_events(&maker), sizeof *log->calls);
        log->links = array_create((size_t)timeline->transfer_count + timeline->link_count,
                                  sizeof *log->links);
        log->windows = array_create(1, sizeof *log->windows);
    }
    bool has_room = maker.marks && log->calls && log->links && log->windows;
    if (has_room)
        fill_log(&maker);
    free(maker.marks);
    if (has_room)
        return STATUS_OK;
    log_clear(log);
    return status_no_memory();
}
