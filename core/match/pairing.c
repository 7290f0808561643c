#include "core/match/pairing.h"

#include "core/array.h"
#include "core/clock.h"

#include <stdlib.h>

/* How far aligned clocks may stray between their two comparisons, and how many threads may race. */
enum { STRAY_NANOSECONDS = 10000, STRAY_ONE_IN = 20000, MOST_RACERS = 256 };

static struct message_end end_of(const struct rank *rank, const struct transfer *transfer)
{
    const struct event *call = &rank->timeline.events[transfer->event];
    bool is_receive = transfer->is_receive;
    uint64_t lead = call->duration / 2 < CLEARANCE ? call->duration / 2 : CLEARANCE;
    return (struct message_end){
        .time = call->start + (is_receive ? call->duration - lead : 0),
        .posted = transfer->posted,
        .from = is_receive ? transfer->peer : rank->id,
        .to = is_receive ? rank->id : transfer->peer,
        .tag = transfer->tag,
        .communicator = transfer->communicator,
        .thread = call->thread,
        .is_receive = is_receive,
    };
}

static bool make_room(struct pairing *pairing, size_t more_ends)
{
    struct lane *lanes =
        array_reserve(pairing->lanes, &pairing->lane_room, pairing->lane_count + 1, sizeof *lanes);
    pairing->lanes = lanes ? lanes : pairing->lanes;
    struct message_end *ends = array_reserve(pairing->ends, &pairing->end_room,
                                             pairing->end_count + more_ends, sizeof *ends);
    pairing->ends = ends ? ends : pairing->ends;
    return lanes && ends;
}

enum status pairing_add(struct pairing *pairing, const struct rank *rank)
{
    const struct timeline *timeline = &rank->timeline;
    if (!make_room(pairing, timeline->transfer_count))
        return status_no_memory();
    struct lane lane = {.rank = rank->id,
                        .aligned = timeline->aligned,
                        .clock_error = timeline->clock_error,
                        .start = INT64_MAX,
                        .first = pairing->end_count,
                        .count = timeline->transfer_count};
    for (uint32_t i = 0; i < timeline->event_count; i++)
        if (timeline->events[i].start < lane.start)
            lane.start = timeline->events[i].start;
    for (uint32_t i = 0; i < timeline->transfer_count; i++) {
        struct message_end end = end_of(rank, &timeline->transfers[i]);
        end.lane = (uint32_t)pairing->lane_count;
        pairing->ends[pairing->end_count++] = end;
    }
    pairing->lanes[pairing->lane_count++] = lane;
    return STATUS_OK;
}

static int compare_channels(const struct message_end *a, const struct message_end *b)
{
    if (a->from != b->from || a->to != b->to)
        return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
    return a->tag != b->tag ? COMPARE(a->tag, b->tag) : COMPARE(a->communicator, b->communicator);
}

/* By channel; in each the sends and then the receives, as they were posted. */
static int compare_for_matching(const void *left, const void *right)
{
    const struct message_end *a = *(struct message_end *const *)left;
    const struct message_end *b = *(struct message_end *const *)right;
    int order = compare_channels(a, b);
    if (order || a->is_receive != b->is_receive)
        return order ? order : COMPARE(a->is_receive, b->is_receive);
    return a->posted != b->posted ? COMPARE(a->posted, b->posted) : COMPARE(a, b);
}

/* Whether the receive came before the send by more than the clocks can explain. */
static bool is_too_early(const struct pairing *pairing, const struct message_end *send,
                         const struct message_end *receive)
{
    const struct lane *from = &pairing->lanes[send->lane];
    const struct lane *to = &pairing->lanes[receive->lane];
    if (from == to)
        return send->time > receive->time;
    uint64_t stray = STRAY_NANOSECONDS + ticks_between(from->start, send->time) / STRAY_ONE_IN;
    return from->aligned && to->aligned &&
           ticks_between(receive->time, send->time) > from->clock_error + to->clock_error + stray;
}

static void join(struct message_end *send, struct message_end *receive)
{
    send->partner = receive;
    receive->partner = send;
}

/* Two threads that post at once may reach MPI in the other order. Then `receives[last]`, which is
 * too early for `send`, got the message that an earlier one was given. */
static bool trade(const struct pairing *pairing, struct message_end *send,
                  struct message_end **receives, size_t last)
{
    for (size_t i = last; i-- > 0 && last - i <= MOST_RACERS;) {
        struct message_end *rival = receives[i];
        if (rival->partner && rival->thread != receives[last]->thread &&
            !is_too_early(pairing, send, rival) &&
            !is_too_early(pairing, rival->partner, receives[last])) {
            join(rival->partner, receives[last]);
            join(send, rival);
            return true;
        }
    }
    return false;
}

/* A receive that is too early for the next send got a message that was sent in a pause. */
static void match_channel(const struct pairing *pairing, struct message_end **ends, size_t count)
{
    size_t send_count = 0;
    while (send_count < count && !ends[send_count]->is_receive)
        send_count++;
    struct message_end **receives = ends + send_count;
    for (size_t send = 0, receive = 0; send < send_count && receive < count - send_count; receive++)
        if (!is_too_early(pairing, ends[send], receives[receive]))
            join(ends[send++], receives[receive]);
        else if (trade(pairing, ends[send], receives, receive))
            send++;
}

enum status pairing_match(struct pairing *pairing)
{
    size_t count = pairing->end_count;
    struct message_end **ends = array_create(count, sizeof(struct message_end *));
    if (!ends)
        return status_no_memory();
    for (size_t i = 0; i < count; i++)
        ends[i] = &pairing->ends[i];
    qsort(ends, count, sizeof(struct message_end *), compare_for_matching);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && compare_channels(ends[first], ends[next]) == 0)
            next++;
        match_channel(pairing, ends + first, next - first);
    }
    free(ends);
    return STATUS_OK;
}

static int compare_lane(const void *rank, const void *lane)
{
    return COMPARE(*(const int32_t *)rank, ((const struct lane *)lane)->rank);
}

uint32_t pairing_lane(const struct pairing *pairing, int32_t rank)
{
    const struct lane *lane =
        bsearch(&rank, pairing->lanes, pairing->lane_count, sizeof *lane, compare_lane);
    return lane ? (uint32_t)(lane - pairing->lanes) : NONE;
}

void pairing_clear(struct pairing *pairing)
{
    free(pairing->lanes);
    free(pairing->ends);
    *pairing = (struct pairing){0};
}
