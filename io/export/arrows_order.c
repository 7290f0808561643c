/* Makes every arrow point forward. Whole ranks move later first, which changes no duration. What
 * that cannot mend, such as drift, is mended by making receives end later, as Lamport's clocks do.
 */
#include "io/export/arrows.h"

#include "core/clock.h"

#include <stdlib.h>

enum { MOST_PASSES = 16 };

static int compare_times(const void *left, const void *right)
{
    const struct arrow_end *a = *(struct arrow_end *const *)left;
    const struct arrow_end *b = *(struct arrow_end *const *)right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->is_receive != b->is_receive ? b->is_receive - a->is_receive : (a > b) - (a < b);
}

static void sort_by_time(struct arrows *arrows)
{
    for (size_t i = 0; i < arrows->ends->len; i++)
        arrows->in_order[i] = arrows_end(arrows, i);
    for (size_t i = 0; i < arrows->lanes->len; i++) {
        const struct lane *lane = arrows_lane(arrows, i);
        qsort(arrows->in_order + lane->first, lane->count, sizeof(struct arrow_end *),
              compare_times);
    }
}

/* Returns whether any rank moved. */
static bool move_lanes(struct arrows *arrows)
{
    bool moved = false;
    for (size_t i = 0; i < arrows->ends->len; i++) {
        const struct arrow_end *end = arrows_end(arrows, i), *send = end->partner;
        if (!end->is_receive || !send || send->lane == end->lane)
            continue;
        struct lane *lane = arrows_lane(arrows, end->lane);
        uint64_t sent = send->time + arrows_lane(arrows, send->lane)->shift;
        uint64_t early = ticks_between(end->time + lane->shift, sent + CLEARANCE);
        lane->shift += early;
        moved |= early > 0;
    }
    return moved;
}

/* Goes through the ranks' ends in an order in which each send comes before its receive. */
struct replay {
    struct arrows *arrows;
    size_t *done;  /* by lane: how many of its ends have their shift */
    bool *is_done; /* by end */
    GArray *ready; /* lanes that can go on */
};

static struct arrow_end *next_end(const struct replay *replay, uint32_t index)
{
    const struct lane *lane = arrows_lane(replay->arrows, index);
    size_t done = replay->done[index];
    return done < lane->count ? replay->arrows->in_order[lane->first + done] : NULL;
}

static bool *done_flag(const struct replay *replay, const struct arrow_end *end)
{
    return &replay->is_done[end - arrows_end(replay->arrows, 0)];
}

/* Until the lane ends, or has to wait for a send. */
static void advance(struct replay *replay, uint32_t index)
{
    const struct lane *lane = arrows_lane(replay->arrows, index);
    size_t *done = &replay->done[index];
    uint64_t shift = *done ? replay->arrows->in_order[lane->first + *done - 1]->shift : lane->shift;
    for (struct arrow_end *end; (end = next_end(replay, index)); ++*done) {
        const struct arrow_end *other = end->partner;
        if (other && end->is_receive) {
            if (!*done_flag(replay, other))
                return;
            shift += ticks_between(end->time + shift, other->time + other->shift + CLEARANCE);
        } else if (other && next_end(replay, other->lane) == other) {
            g_array_append_val(replay->ready, other->lane);
        }
        end->shift = shift;
        *done_flag(replay, end) = true;
    }
}

static void run_from(struct replay *replay, uint32_t index)
{
    advance(replay, index);
    for (GArray *ready = replay->ready; ready->len;) {
        index = g_array_index(ready, uint32_t, ready->len - 1);
        g_array_set_size(ready, ready->len - 1);
        advance(replay, index);
    }
}

static void stretch_receives(struct arrows *arrows)
{
    struct replay replay = {arrows, g_new0(size_t, arrows->lanes->len + 1UL),
                            g_new0(bool, arrows->ends->len + 1UL),
                            g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    for (uint32_t lane = 0; lane < arrows->lanes->len; lane++)
        run_from(&replay, lane);
    /* Ranks that still wait do so in a circle, so some pair was a wrong one. */
    for (uint32_t lane = 0; lane < arrows->lanes->len; lane++)
        for (struct arrow_end *end; (end = next_end(&replay, lane)); run_from(&replay, lane)) {
            if (end->partner)
                end->partner->partner = NULL;
            end->partner = NULL;
        }
    g_free(replay.done);
    g_free(replay.is_done);
    g_array_unref(replay.ready);
}

void arrows_point_forward(struct arrows *arrows)
{
    for (int pass = 0; pass < MOST_PASSES; pass++)
        if (!move_lanes(arrows))
            break;
    sort_by_time(arrows);
    stretch_receives(arrows);
}

uint64_t arrows_correct(const struct arrows *arrows, const struct lane *lane, uint64_t time)
{
    struct arrow_end *const *ends = arrows->in_order + lane->first;
    size_t low = 0, high = lane->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ends[middle]->time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return time + (low ? ends[low - 1]->shift : lane->shift);
}
