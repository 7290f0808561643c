/* Makes every arrow point forward. Whole ranks move later first, which changes no duration. What
 * that cannot mend, such as drift, is mended by making receives end later, as Lamport's clocks do.
 */
#include "io/export/arrows.h"

#include "core/clock.h"

#include <glib.h>
#include <stdlib.h>

enum { MOST_PASSES = 16 };

static uint64_t *shift_at(const struct arrows *arrows, const struct message_end *end)
{
    return &arrows->end_shifts[end - arrows->pairing.ends];
}

uint64_t arrows_time(const struct arrows *arrows, const struct message_end *end)
{
    return end->time + *shift_at(arrows, end);
}

static int compare_times(const void *left, const void *right)
{
    const struct message_end *a = *(struct message_end *const *)left;
    const struct message_end *b = *(struct message_end *const *)right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return a->is_receive != b->is_receive ? b->is_receive - a->is_receive : COMPARE(a, b);
}

static void sort_by_time(struct arrows *arrows)
{
    for (size_t i = 0; i < arrows->pairing.end_count; i++)
        arrows->in_order[i] = &arrows->pairing.ends[i];
    for (size_t i = 0; i < arrows->pairing.lane_count; i++) {
        const struct lane *lane = &arrows->pairing.lanes[i];
        qsort(arrows->in_order + lane->first, lane->count, sizeof(struct message_end *),
              compare_times);
    }
}

/* Returns whether any rank moved. */
static bool move_lanes(struct arrows *arrows)
{
    bool moved = false;
    for (size_t i = 0; i < arrows->pairing.end_count; i++) {
        const struct message_end *end = &arrows->pairing.ends[i], *send = end->partner;
        if (!end->is_receive || !send || send->lane == end->lane)
            continue;
        uint64_t *shifts = arrows->lane_shifts, sent = send->time + shifts[send->lane];
        uint64_t early = ticks_between(end->time + shifts[end->lane], sent + CLEARANCE);
        shifts[end->lane] += early;
        moved |= early > 0;
    }
    return moved;
}

/* Goes through the ranks' ends in an order in which each send comes before its receive. */
struct replay {
    struct arrows *arrows;
    size_t *done;  /* by lane: how many of its ends have their shift */
    bool *is_done; /* by end */
    GQueue ready;  /* lanes that can go on */
};

static struct message_end *next_end(const struct replay *replay, uint32_t index)
{
    const struct lane *lane = &replay->arrows->pairing.lanes[index];
    size_t done = replay->done[index];
    return done < lane->count ? replay->arrows->in_order[lane->first + done] : NULL;
}

static bool *done_flag(const struct replay *replay, const struct message_end *end)
{
    return &replay->is_done[end - replay->arrows->pairing.ends];
}

/* Until the lane ends, or has to wait for a send. */
static void advance(struct replay *replay, uint32_t index)
{
    const struct arrows *arrows = replay->arrows;
    size_t *done = &replay->done[index], next = arrows->pairing.lanes[index].first + *done;
    uint64_t shift =
        *done ? *shift_at(arrows, arrows->in_order[next - 1]) : arrows->lane_shifts[index];
    for (struct message_end *end; (end = next_end(replay, index)); ++*done) {
        const struct message_end *other = end->partner;
        if (other && end->is_receive) {
            if (!*done_flag(replay, other))
                return;
            shift += ticks_between(end->time + shift, arrows_time(arrows, other) + CLEARANCE);
        } else if (other && next_end(replay, other->lane) == other) {
            g_queue_push_tail(&replay->ready, GUINT_TO_POINTER(other->lane));
        }
        *shift_at(arrows, end) = shift;
        *done_flag(replay, end) = true;
    }
}

static void run_from(struct replay *replay, uint32_t index)
{
    advance(replay, index);
    while (!g_queue_is_empty(&replay->ready))
        advance(replay, GPOINTER_TO_UINT(g_queue_pop_tail(&replay->ready)));
}

static void stretch_receives(struct arrows *arrows)
{
    struct replay replay = {arrows, g_new0(size_t, arrows->pairing.lane_count + 1UL),
                            g_new0(bool, arrows->pairing.end_count + 1UL), G_QUEUE_INIT};
    for (uint32_t lane = 0; lane < arrows->pairing.lane_count; lane++)
        run_from(&replay, lane);
    /* Ranks that still wait do so in a circle, so some pair was a wrong one. */
    for (uint32_t lane = 0; lane < arrows->pairing.lane_count; lane++)
        for (struct message_end *end; (end = next_end(&replay, lane)); run_from(&replay, lane)) {
            if (end->partner)
                end->partner->partner = NULL;
            end->partner = NULL;
        }
    g_free(replay.done);
    g_free(replay.is_done);
}

void arrows_point_forward(struct arrows *arrows)
{
    arrows->lane_shifts = g_new0(uint64_t, arrows->pairing.lane_count);
    arrows->end_shifts = g_new0(uint64_t, arrows->pairing.end_count);
    arrows->in_order = g_new(struct message_end *, arrows->pairing.end_count + 1);
    for (int pass = 0; pass < MOST_PASSES; pass++)
        if (!move_lanes(arrows))
            break;
    sort_by_time(arrows);
    stretch_receives(arrows);
}

uint64_t arrows_correct(const struct arrows *arrows, size_t lane, uint64_t time)
{
    struct message_end *const *ends = arrows->in_order + arrows->pairing.lanes[lane].first;
    size_t low = 0, high = arrows->pairing.lanes[lane].count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ends[middle]->time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return time + (low ? *shift_at(arrows, ends[low - 1]) : arrows->lane_shifts[lane]);
}

uint64_t arrows_origin(const struct arrows *arrows)
{
    uint64_t origin = UINT64_MAX;
    for (size_t i = 0; i < arrows->pairing.lane_count; i++)
        origin = MIN(origin, arrows->pairing.lanes[i].start + arrows->lane_shifts[i]);
    return origin;
}

uint64_t arrows_largest_shift(const struct arrows *arrows)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < arrows->pairing.lane_count; i++) {
        uint64_t shift = arrows_correct(arrows, i, INT64_MAX) - INT64_MAX;
        largest = MAX(largest, shift);
    }
    return largest;
}

void arrows_clear(struct arrows *arrows)
{
    pairing_clear(&arrows->pairing);
    g_free(arrows->lane_shifts);
    g_free(arrows->end_shifts);
    g_free(arrows->in_order);
}
