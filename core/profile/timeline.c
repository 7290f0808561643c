/* Times and indexes are encoded as differences, which are short, and which may wrap around. */
#include "core/profile/timeline.h"

#include "core/array.h"
#include "core/profile/encoding.h"

#include <stdlib.h>

/* The fewest bytes that each can take. */
enum { EVENT_BYTES = 4, TRANSFER_BYTES = 7 };

void timeline_clear(struct timeline *timeline)
{
    free(timeline->events);
    free(timeline->transfers);
    *timeline = (struct timeline){0};
}

static void put_events(struct bytes *bytes, const struct timeline *timeline)
{
    put_number(bytes, timeline->event_count);
    uint64_t start = 0;
    for (uint32_t i = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        put_signed(bytes, (int64_t)(event->start - start));
        put_number(bytes, event->duration);
        put_number(bytes, event->node);
        put_number(bytes, (uint64_t)event->thread << 1 | event->open);
        start = event->start;
    }
}

static bool take_events(struct cursor *cursor, uint32_t node_count, struct timeline *timeline)
{
    timeline->event_count = take_count(cursor, EVENT_BYTES);
    timeline->events = array_create(timeline->event_count, sizeof *timeline->events);
    uint64_t start = 0;
    for (uint32_t i = 0; timeline->events && i < timeline->event_count; i++) {
        struct event *event = &timeline->events[i];
        event->start = start += (uint64_t)take_signed(cursor);
        event->duration = take_number(cursor);
        event->node = take_at_most(cursor, UINT32_MAX);
        cursor_require(cursor, event->node < node_count);
        uint64_t thread = take_number(cursor);
        event->thread = (uint32_t)(thread >> 1);
        event->open = thread & 1;
    }
    return timeline->events != NULL;
}

static void put_transfers(struct bytes *bytes, const struct timeline *timeline)
{
    put_number(bytes, timeline->transfer_count);
    struct transfer previous = {0};
    for (uint32_t i = 0; i < timeline->transfer_count; i++) {
        const struct transfer *transfer = &timeline->transfers[i];
        put_signed(bytes, (int64_t)(transfer->posted - previous.posted));
        put_number(bytes, transfer->bytes);
        put_number(bytes, transfer->event - previous.event);
        put_number(bytes, transfer->communicator ^ previous.communicator);
        put_signed(bytes, transfer->peer);
        put_signed(bytes, transfer->tag);
        put_number(bytes, transfer->is_receive);
        previous = *transfer;
    }
}

static bool take_transfers(struct cursor *cursor, struct timeline *timeline)
{
    timeline->transfer_count = take_count(cursor, TRANSFER_BYTES);
    timeline->transfers = array_create(timeline->transfer_count, sizeof *timeline->transfers);
    struct transfer transfer = {0};
    for (uint32_t i = 0; timeline->transfers && i < timeline->transfer_count; i++) {
        transfer.posted += (uint64_t)take_signed(cursor);
        transfer.bytes = take_number(cursor);
        transfer.event += take_at_most(cursor, timeline->event_count - transfer.event);
        cursor_require(cursor, transfer.event < timeline->event_count);
        transfer.communicator ^= take_at_most(cursor, UINT32_MAX);
        transfer.peer = take_between(cursor, INT32_MIN, INT32_MAX);
        transfer.tag = take_between(cursor, INT32_MIN, INT32_MAX);
        transfer.is_receive = take_at_most(cursor, 1);
        timeline->transfers[i] = transfer;
    }
    return timeline->transfers != NULL;
}

void timeline_put(struct bytes *bytes, const struct timeline *timeline)
{
    put_number(bytes, timeline->traced);
    if (!timeline->traced)
        return;
    put_number(bytes, timeline->aligned);
    put_number(bytes, timeline->clock_error);
    put_number(bytes, timeline->dropped);
    put_events(bytes, timeline);
    put_transfers(bytes, timeline);
}

bool timeline_take(struct cursor *cursor, uint32_t node_count, struct timeline *timeline)
{
    timeline->traced = take_at_most(cursor, 1);
    if (!timeline->traced)
        return true;
    timeline->aligned = take_at_most(cursor, 1);
    timeline->clock_error = take_number(cursor);
    timeline->dropped = take_number(cursor);
    return take_events(cursor, node_count, timeline) && take_transfers(cursor, timeline);
}
