/* MPI gives the nth message of a channel to the nth receive posted that got one of that channel. */
#include "io/export/arrows.h"

#include "core/clock.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* How far aligned clocks may stray between their two comparisons, and how many threads may race. */
enum { STRAY_NANOSECONDS = 10000, STRAY_ONE_IN = 20000, MOST_RACERS = 256 };

static struct arrow_end end_of(const struct rank *rank, const struct transfer *transfer)
{
    const struct event *call = &rank->timeline.events[transfer->event];
    bool is_receive = transfer->is_receive;
    return (struct arrow_end){
        .time =
            call->start + (is_receive ? call->duration - MIN(call->duration / 2, CLEARANCE) : 0),
        .posted = transfer->posted,
        .from = is_receive ? transfer->peer : rank->id,
        .to = is_receive ? rank->id : transfer->peer,
        .tag = transfer->tag,
        .communicator = transfer->communicator,
        .thread = call->thread,
        .is_receive = is_receive,
    };
}

void arrows_add(struct arrows *arrows, const struct rank *rank)
{
    if (!arrows->lanes) {
        arrows->lanes = g_array_new(FALSE, FALSE, sizeof(struct lane));
        arrows->ends = g_array_new(FALSE, FALSE, sizeof(struct arrow_end));
    }
    const struct timeline *timeline = &rank->timeline;
    struct lane lane = {.rank = rank->id,
                        .aligned = timeline->aligned,
                        .clock_error = timeline->clock_error,
                        .start = INT64_MAX,
                        .first = arrows->ends->len,
                        .count = timeline->transfer_count};
    for (uint32_t i = 0; i < timeline->event_count; i++)
        lane.start = MIN(lane.start, timeline->events[i].start);
    for (uint32_t i = 0; i < timeline->transfer_count; i++) {
        struct arrow_end end = end_of(rank, &timeline->transfers[i]);
        end.lane = arrows->lanes->len;
        g_array_append_val(arrows->ends, end);
    }
    g_array_append_val(arrows->lanes, lane);
}

static int compare_channels(const struct arrow_end *a, const struct arrow_end *b)
{
    if (a->from != b->from || a->to != b->to)
        return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
    return a->tag != b->tag ? COMPARE(a->tag, b->tag) : COMPARE(a->communicator, b->communicator);
}

/* By channel; in each the sends and then the receives, as they were posted. */
static int compare_for_matching(const void *left, const void *right)
{
    const struct arrow_end *a = *(struct arrow_end *const *)left;
    const struct arrow_end *b = *(struct arrow_end *const *)right;
    int order = compare_channels(a, b);
    if (order || a->is_receive != b->is_receive)
        return order ? order : COMPARE(a->is_receive, b->is_receive);
    return a->posted != b->posted ? COMPARE(a->posted, b->posted) : COMPARE(a, b);
}

/* Whether the receive came before the send by more than the clocks can explain. */
static bool is_too_early(const struct arrows *arrows, const struct arrow_end *send,
                         const struct arrow_end *receive)
{
    const struct lane *from = arrows_lane(arrows, send->lane);
    const struct lane *to = arrows_lane(arrows, receive->lane);
    if (from == to)
        return send->time > receive->time;
    uint64_t stray = STRAY_NANOSECONDS + ticks_between(from->start, send->time) / STRAY_ONE_IN;
    return from->aligned && to->aligned &&
           ticks_between(receive->time, send->time) > from->clock_error + to->clock_error + stray;
}

static void join(struct arrow_end *send, struct arrow_end *receive)
{
    send->partner = receive;
    receive->partner = send;
}

/* Two threads that post at once may reach MPI in the other order. Then `receives[last]`, which is
 * too early for `send`, got the message that an earlier one was given. */
static bool trade(const struct arrows *arrows, struct arrow_end *send, struct arrow_end **receives,
                  size_t last)
{
    for (size_t i = last; i-- > last - MIN(last, MOST_RACERS);) {
        struct arrow_end *rival = receives[i];
        if (rival->partner && rival->thread != receives[last]->thread &&
            !is_too_early(arrows, send, rival) &&
            !is_too_early(arrows, rival->partner, receives[last])) {
            join(rival->partner, receives[last]);
            join(send, rival);
            return true;
        }
    }
    return false;
}

/* A receive that is too early for the next send got a message that was sent in a pause. */
static void match_channel(const struct arrows *arrows, struct arrow_end **ends, size_t count)
{
    size_t send_count = 0;
    while (send_count < count && !ends[send_count]->is_receive)
        send_count++;
    struct arrow_end **receives = ends + send_count;
    for (size_t send = 0, receive = 0; send < send_count && receive < count - send_count; receive++)
        if (!is_too_early(arrows, ends[send], receives[receive]))
            join(ends[send++], receives[receive]);
        else if (trade(arrows, ends[send], receives, receive))
            send++;
}

void arrows_match(struct arrows *arrows)
{
    size_t count = arrows->ends->len;
    struct arrow_end **ends = arrows->in_order = g_new(struct arrow_end *, count + 1);
    for (size_t i = 0; i < count; i++)
        ends[i] = arrows_end(arrows, i);
    qsort(ends, count, sizeof(struct arrow_end *), compare_for_matching);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && compare_channels(ends[first], ends[next]) == 0)
            next++;
        match_channel(arrows, ends + first, next - first);
    }
}

void arrows_clear(struct arrows *arrows)
{
    g_clear_pointer(&arrows->lanes, g_array_unref);
    g_clear_pointer(&arrows->ends, g_array_unref);
    g_clear_pointer(&arrows->in_order, g_free);
}
