/* Keeps an excerpt of one thread's MPI calls, in bounded memory. It reads no clock, and takes no
 * memory but the blocks that it is given. Not thread-safe. excerpt_reader.h reads the result.
 *
 * It keeps every call until its blocks are full. From then on it keeps windows, which start as
 * schedule.h says and are thinned by half as the run goes on. Apart from those it keeps every long
 * call, and what counts as long doubles when there are too many. Times are the process's ticks. */
#pragma once

#include "core/clock_scale.h"
#include "core/waits/excerpt_format.h"
#include "core/waits/log.h"

enum { WINDOW_BLOCKS = 512, LONG_BLOCKS = 256 };

/* A call that has ended. A spin may be noted again and again as it grows, with the same start. */
struct noted_call {
    uint64_t start, end, before, inside; /* as in struct logged_call */
    uint64_t paused;                     /* all pauses since the run's start */
    uint32_t node;
    bool is_spin; /* one or more polls that completed nothing */
};

/* The first `used` blocks are in order of age, and the rest up to `made` are free. */
struct block_pool {
    struct excerpt_block *blocks[WINDOW_BLOCKS];
    uint32_t used, made, most;
};

/* Starts zeroed, but for the first two. */
struct excerpt {
    /* Returns a zeroed block that never moves, or null. */
    struct excerpt_block *(*add_block)(void *context);
    void *context;

    /* A call need be noted only if it ends at `due` or later, or if it takes `long_span` with the
     * time before it. Noting the others does no harm. */
    uint64_t due, long_span;
    uint64_t clock_due; /* from then on, excerpt_set_clock() should come before the next call */

    /* The rest is private. */
    struct excerpt_head *head;
    struct clock_scale clock;
    uint64_t first_date;
    uint64_t seen, next_start; /* dates: no window starts between them */
    int blocks_left;           /* of the open window's quota */
    struct noted_call last;
    struct excerpt_entry *in_window, *in_long; /* where that is kept */
    unsigned last_lane;
    struct {
        uint64_t until;
        unsigned lane, links_left, calls_left;
    } sequel; /* of the latest long call */
    struct excerpt_lane {
        struct excerpt_block *block; /* the one that is being filled, or null */
        uint32_t sequence;
    } lanes[EXCERPT_LANES];
    struct block_pool windows, longs;
};

/* Begins the run at `start`, which gives its date on the job's clock too. `window_blocks` is at
 * most WINDOW_BLOCKS. An excerpt that was used before forgets its calls, and keeps its blocks. */
void excerpt_start(struct excerpt *excerpt, struct excerpt_head *head, struct clock_fix start,
                   double tick_length, uint32_t window_blocks);

/* Says what the job's clock shows now, so that the ranks' windows stay together. */
void excerpt_set_clock(struct excerpt *excerpt, struct clock_fix now, double tick_length);

/* Returns whether the call is kept or just follows a long one, and so wants its links. */
bool excerpt_note_call(struct excerpt *excerpt, const struct noted_call *call);

/* Adds a link to the latest call, if that is kept. An operation that spans calls is noted with
 * both, as the same link, and `completes` only in the second. Its `posted` is in ticks. Its `call`
 * is ignored, and so is a message's `total`. */
void excerpt_note_link(struct excerpt *excerpt, const struct logged_link *link, bool completes);

void excerpt_finish(struct excerpt *excerpt, uint64_t run_end, uint64_t last_before);
