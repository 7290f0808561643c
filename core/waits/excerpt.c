#include "core/waits/excerpt.h"

#include "core/clock.h"
#include "core/waits/schedule.h"

#include <stdatomic.h>

/* In nanoseconds. The first threshold of long calls is the power of two ticks below LONG_AT_MOST.
 */
enum { LONG_AT_MOST = 12000, CLOCK_TRUSTED_FOR = 1000000 };

/* How often the windows may be halved ahead of their time, for calls that have many links. */
enum { MOST_EXTRA_LEVELS = 4 };

/* A rank that waits long for this one mostly waits for a short call soon after a long one here. So
 * the next few links are kept with a long call, as its sequel, for up to a part of its length. */
enum { SEQUEL_LINKS = 6, SEQUEL_CALLS = 32, SEQUEL_PART = 4 };

static void release(struct excerpt *excerpt, struct excerpt_block *block)
{
    if (excerpt->lanes[block->lane].block == block)
        excerpt->lanes[block->lane].block = NULL;
    __atomic_store_n(&block->sequence, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&block->sequence_again, 0, __ATOMIC_RELAXED);
    atomic_thread_fence(memory_order_release);
}

/* Makes the block at `index` the last one in use, while a pool is gone through in order. */
static void retain(struct block_pool *pool, uint32_t index)
{
    struct excerpt_block *block = pool->blocks[index];
    pool->blocks[index] = pool->blocks[pool->used];
    pool->blocks[pool->used++] = block;
}

static bool has_free_block(struct excerpt *excerpt, struct block_pool *pool)
{
    if (pool->used == pool->made && pool->made < pool->most &&
        (pool->blocks[pool->made] = excerpt->add_block(excerpt->context)))
        pool->made++;
    return pool->used < pool->made;
}

static bool has_room(const struct excerpt *excerpt, unsigned lane)
{
    const struct excerpt_block *block = excerpt->lanes[lane].block;
    return block && block->count < BLOCK_ENTRIES;
}

/* The pool has a free block. */
static void open_block(struct excerpt *excerpt, struct block_pool *pool, unsigned number)
{
    struct excerpt_lane *lane = &excerpt->lanes[number];
    struct excerpt_block *block = pool->blocks[pool->used++];
    lane->sequence += lane->block ? 1 : 2;
    lane->block = block;
    block->from = block->to = excerpt->seen;
    block->count = block->spills = 0;
    block->lane = (uint8_t)number;
    block->sequence_again = lane->sequence;
    __atomic_store_n(&block->sequence, lane->sequence, __ATOMIC_RELEASE);
}

static struct excerpt_entry *append(struct excerpt_block *block, const struct excerpt_entry *entry)
{
    struct excerpt_entry *place = &block->entries[block->count];
    *place = *entry;
    __atomic_store_n(&block->count, (uint16_t)(block->count + 1), __ATOMIC_RELEASE);
    return place;
}

/* Ticks and the host's clock drift apart, so a far start is approached in steps. */
static void plan_clock(struct excerpt *excerpt)
{
    struct clock_fix origin = excerpt->clock.origin;
    uint64_t ahead = excerpt->head->level
                         ? ticks_between(origin.date, excerpt->next_start)
                         : ticks_between(excerpt->first_date, origin.date) / 16 + CLOCK_TRUSTED_FOR;
    if (ahead > CLOCK_TRUSTED_FOR)
        ahead -= ahead / 256;
    excerpt->clock_due = clock_date_after(origin.ticks, (double)ahead / excerpt->clock.tick_length);
}

static void plan_next_start(struct excerpt *excerpt)
{
    unsigned level = excerpt->head->level;
    excerpt->next_start = level ? schedule_next(level, excerpt->seen) : UINT64_MAX;
    plan_clock(excerpt);
}

static int quota(const struct excerpt *excerpt)
{
    return (int)(excerpt->windows.most / SCHEDULE_CELLS);
}

static unsigned level_at(const struct excerpt *excerpt, uint64_t date)
{
    uint64_t paused = (uint64_t)((double)excerpt->last.paused * excerpt->clock.tick_length);
    return schedule_level(ticks_between(excerpt->first_date + paused, date));
}

/* Whether a window that may take `left` more blocks has the one after `previous`. Past its quota it
 * keeps only the links of its last call. */
static bool window_reaches(const struct excerpt_block *previous, int left)
{
    return left > 0 || (previous->spills && (left == 0 || previous->from == previous->to));
}

static void thin_windows(struct excerpt *excerpt, unsigned level)
{
    struct block_pool *pool = &excerpt->windows;
    const struct excerpt_block *previous = NULL;
    uint32_t count = pool->used;
    __atomic_store_n(&excerpt->head->level, level, __ATOMIC_SEQ_CST);
    pool->used = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct excerpt_block *block = pool->blocks[i];
        if (schedule_count(level, block->from, block->to)) {
            excerpt->blocks_left = quota(excerpt);
        } else if (!previous || block->sequence != previous->sequence + 1 ||
                   !window_reaches(previous, excerpt->blocks_left)) {
            release(excerpt, block);
            continue;
        }
        excerpt->blocks_left--;
        previous = block;
        retain(pool, i);
    }
    if (!excerpt->lanes[WINDOW_LANE].block)
        excerpt->in_window = NULL;
    plan_next_start(excerpt);
}

/* This may close the open window. */
static bool free_window_block(struct excerpt *excerpt, uint64_t date)
{
    while (!has_free_block(excerpt, &excerpt->windows)) {
        unsigned level = excerpt->head->level + 1, timely = level_at(excerpt, date);
        if (level > timely + MOST_EXTRA_LEVELS || level > HIGHEST_LEVEL)
            return false;
        thin_windows(excerpt, level > timely ? level : timely);
    }
    return true;
}

static void close_window(struct excerpt *excerpt)
{
    excerpt->lanes[WINDOW_LANE].block = NULL;
    excerpt->in_window = NULL;
}

static void open_window_block(struct excerpt *excerpt)
{
    open_block(excerpt, &excerpt->windows, WINDOW_LANE);
    excerpt->blocks_left -= excerpt->head->level != 0;
}

/* Whether a new call that ends at `date` belongs to a window. */
static bool window_wants(const struct excerpt *excerpt, uint64_t date)
{
    if (!excerpt->head->level || date >= excerpt->next_start)
        return true;
    return excerpt->lanes[WINDOW_LANE].block &&
           excerpt->blocks_left + has_room(excerpt, WINDOW_LANE) > 0;
}

static void add_to_window(struct excerpt *excerpt, const struct excerpt_entry *entry, uint64_t date)
{
    bool fits = has_room(excerpt, WINDOW_LANE);
    /* Making room thins the windows, after which the call may be in none. */
    if (!window_wants(excerpt, date) ||
        (!fits && !(free_window_block(excerpt, date) && window_wants(excerpt, date)))) {
        close_window(excerpt);
        return;
    }
    if (!fits)
        open_window_block(excerpt);
    excerpt->in_window = append(excerpt->lanes[WINDOW_LANE].block, entry);
}

static void grow_spin(struct excerpt_entry *kept, const struct excerpt_entry *grown)
{
    __atomic_store_n(&kept->call.end, grown->call.end, __ATOMIC_RELAXED);
    __atomic_store_n(&kept->call.what, grown->call.what, __ATOMIC_RELAXED);
}

static void keep_in_window(struct excerpt *excerpt, const struct excerpt_entry *entry)
{
    uint64_t date = clock_scale_date(&excerpt->clock, entry->call.end);
    date = date > excerpt->seen ? date : excerpt->seen;
    if (date >= excerpt->next_start && level_at(excerpt, date) > excerpt->head->level)
        thin_windows(excerpt, level_at(excerpt, date));
    if (excerpt->in_window)
        grow_spin(excerpt->in_window, entry);
    else
        add_to_window(excerpt, entry, date);
    if (excerpt->in_window)
        excerpt->lanes[WINDOW_LANE].block->to = date;
    excerpt->seen = date;
    if (date >= excerpt->next_start) {
        excerpt->blocks_left = quota(excerpt) - 1;
        plan_next_start(excerpt);
    }
}

static void add_link_to_window(struct excerpt *excerpt, const struct excerpt_entry *entry)
{
    if (!has_room(excerpt, WINDOW_LANE)) {
        excerpt->lanes[WINDOW_LANE].block->spills = true;
        if (!free_window_block(excerpt, excerpt->seen) || !excerpt->in_window) {
            close_window(excerpt);
            return;
        }
        open_window_block(excerpt);
    }
    append(excerpt->lanes[WINDOW_LANE].block, entry);
}

static void set_lowest_lane(struct excerpt *excerpt, unsigned lane)
{
    struct block_pool *pool = &excerpt->longs;
    uint32_t count = pool->used;
    __atomic_store_n(&excerpt->head->lowest_lane, lane, __ATOMIC_SEQ_CST);
    excerpt->long_span = UINT64_C(1) << (lane < EXCERPT_LANES ? lane : EXCERPT_LANES - 1);
    pool->used = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (pool->blocks[i]->lane < lane)
            release(excerpt, pool->blocks[i]);
        else
            retain(pool, i);
    }
}

/* Null if making room has shown that the lane's calls are not long after all. */
static struct excerpt_entry *add_to_lane(struct excerpt *excerpt, unsigned lane,
                                         const struct excerpt_entry *entry)
{
    if (!has_room(excerpt, lane)) {
        while (lane >= excerpt->head->lowest_lane && !has_free_block(excerpt, &excerpt->longs))
            set_lowest_lane(excerpt, excerpt->head->lowest_lane + 1);
        if (lane < excerpt->head->lowest_lane)
            return NULL;
        open_block(excerpt, &excerpt->longs, lane);
    }
    return append(excerpt->lanes[lane].block, entry);
}

static unsigned lane_of(uint64_t ticks)
{
    return 63 - (unsigned)__builtin_clzll(ticks | 1);
}

/* A spin that outgrows its lane moves on. It was the last entry there. */
static void keep_if_long(struct excerpt *excerpt, const struct excerpt_entry *entry, unsigned lane)
{
    if (excerpt->in_long && lane <= excerpt->last_lane) {
        grow_spin(excerpt->in_long, entry);
        return;
    }
    const struct excerpt_lane *left = excerpt->in_long ? &excerpt->lanes[excerpt->last_lane] : NULL;
    excerpt->in_long = lane < excerpt->head->lowest_lane ? NULL : add_to_lane(excerpt, lane, entry);
    excerpt->last_lane = lane;
    if (left && left->block)
        __atomic_store_n(&left->block->count, (uint16_t)(left->block->count - 1), __ATOMIC_RELEASE);
}

/* Returns whether the call's links belong to a sequel. */
static bool follow_sequel(struct excerpt *excerpt, const struct noted_call *call)
{
    if (excerpt->in_long) {
        excerpt->sequel.until = call->end + (call->before + call->end - call->start) / SEQUEL_PART;
        excerpt->sequel.lane = excerpt->last_lane;
        excerpt->sequel.links_left = call->is_spin ? 0 : SEQUEL_LINKS;
        excerpt->sequel.calls_left = SEQUEL_CALLS;
    } else if (excerpt->sequel.links_left &&
               (call->start > excerpt->sequel.until || !excerpt->sequel.calls_left--)) {
        excerpt->sequel.links_left = 0;
    }
    return excerpt->sequel.links_left > 0;
}

/* The lane's last call is the one that the link goes with. False if the lane is gone. */
static bool add_link_to_lane(struct excerpt *excerpt, unsigned lane,
                             const struct excerpt_entry *entry)
{
    struct excerpt_block *block = excerpt->lanes[lane].block;
    if (block && !has_room(excerpt, lane))
        block->spills = true;
    return block && add_to_lane(excerpt, lane, entry);
}

void excerpt_start(struct excerpt *excerpt, struct excerpt_head *head, struct clock_fix start,
                   double tick_length, uint32_t window_blocks)
{
    *head = (struct excerpt_head){.run_start = start.ticks};
    excerpt->head = head;
    excerpt->windows.most = window_blocks;
    excerpt->longs.most = LONG_BLOCKS;
    while (excerpt->windows.used > 0)
        release(excerpt, excerpt->windows.blocks[--excerpt->windows.used]);
    excerpt->lanes[WINDOW_LANE].sequence = 0;
    set_lowest_lane(excerpt, EXCERPT_LANES);
    set_lowest_lane(excerpt, lane_of((uint64_t)(LONG_AT_MOST / tick_length) | 2));
    excerpt->last = (struct noted_call){0};
    excerpt->in_window = excerpt->in_long = NULL;
    excerpt->sequel.links_left = 0;
    excerpt->due = 0;
    excerpt->first_date = excerpt->seen = start.date;
    excerpt->next_start = UINT64_MAX;
    excerpt_set_clock(excerpt, start, tick_length);
}

void excerpt_set_clock(struct excerpt *excerpt, struct clock_fix now, double tick_length)
{
    excerpt->clock = (struct clock_scale){.origin = now, .tick_length = tick_length};
    plan_clock(excerpt);
}

/* A window whose start falls in a pause stands for nothing. */
static void skip_pause(struct excerpt *excerpt, const struct noted_call *call)
{
    uint64_t resumed = clock_scale_date(&excerpt->clock, call->start - call->before);
    excerpt->seen = resumed > excerpt->seen ? resumed : excerpt->seen;
    plan_next_start(excerpt);
}

bool excerpt_note_call(struct excerpt *excerpt, const struct noted_call *call)
{
    const struct noted_call *last = &excerpt->last;
    uint64_t length = ticks_between(call->start, call->end);
    unsigned lane = lane_of(call->before + length);
    bool at_spin = last->is_spin && last->node == call->node;
    /* A spin says nothing without the poll that ends it, so the two are kept for as long. */
    if (at_spin && excerpt->in_long && !call->is_spin && call->start - call->before == last->end &&
        lane < excerpt->last_lane)
        lane = excerpt->last_lane;
    if (!at_spin || !call->is_spin || call->start != last->start)
        excerpt->in_window = excerpt->in_long = NULL;
    if (call->paused != last->paused)
        skip_pause(excerpt, call);
    excerpt->last = *call;

    const struct excerpt_entry entry = {
        .call = {call->start, call->end, call->before, call->node,
                 excerpt_pack_outside(ticks_between(call->inside, length))}};
    keep_in_window(excerpt, &entry);
    keep_if_long(excerpt, &entry, lane);
    bool is_kept = excerpt->in_window || excerpt->in_long;
    bool in_sequel = follow_sequel(excerpt, call);
    excerpt->due = is_kept || in_sequel ? 0 : excerpt->clock_due;
    return is_kept || (in_sequel && !call->is_spin);
}

void excerpt_note_link(struct excerpt *excerpt, const struct logged_link *link, bool completes)
{
    uint32_t what = EXCERPT_IS_LINK | (completes ? 0 : EXCERPT_ONLY_STARTS) |
                    (uint32_t)link->side << EXCERPT_SIDE_SHIFT |
                    (uint32_t)link->kind << EXCERPT_KIND_SHIFT;
    struct excerpt_entry entry = {.link = {link->posted, link->communicator, link->number,
                                           link->total, link->peer, link->tag, what}};
    excerpt->last.is_spin = false; /* it has completed something, and cannot grow */
    if (excerpt->in_window)
        add_link_to_window(excerpt, &entry);
    if (excerpt->in_long) {
        if (!add_link_to_lane(excerpt, excerpt->last_lane, &entry))
            excerpt->in_long = NULL;
    } else if (excerpt->sequel.links_left) {
        entry.link.what |= EXCERPT_ONLY_STARTS;
        excerpt->sequel.links_left--;
        add_link_to_lane(excerpt, excerpt->sequel.lane, &entry);
    }
}

void excerpt_finish(struct excerpt *excerpt, uint64_t run_end, uint64_t last_before)
{
    excerpt->head->last_before = last_before;
    __atomic_store_n(&excerpt->head->run_end, run_end, __ATOMIC_RELEASE);
}
