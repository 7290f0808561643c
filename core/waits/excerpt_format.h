/* How an excerpt lies in memory: a head, and blocks of calls with their links. A block is only ever
 * added to, or freed as a whole, so it can be read at any moment. Times are the process's ticks. */
#pragma once

#include <stdint.h>
#include <string.h>

struct excerpt_head {
    uint64_t run_start;
    uint64_t run_end, last_before; /* 0 until the run has ended */
    uint32_t level;                /* of the windows' schedule; 0 while no call is missing */
    uint32_t lowest_lane;          /* those of long calls below it are being freed, or gone */
};

/* The bits of an entry's `what`. A call has its `outside` there, and a link its kind and side. */
enum {
    EXCERPT_IS_LINK = 1 << 0,
    EXCERPT_ONLY_STARTS = 1 << 1, /* the link's operation does not end in the call */
    EXCERPT_SIDE_SHIFT = 2,
    EXCERPT_KIND_SHIFT = 4,
};

/* A call, or a link of the call before it. */
struct excerpt_entry {
    union {
        struct {
            uint64_t start, end, before;
            uint32_t node, what;
        } call;
        struct {
            uint64_t posted;
            uint32_t communicator, number, members;
            int32_t peer, tag;
            uint32_t what; /* the same word as a call's */
        } link;
    };
};

/* A call's `what`: the ticks between the polls of a spin, as a float without its lowest bit. */
static inline uint32_t excerpt_pack_outside(uint64_t ticks)
{
    float rounded = (float)(int64_t)ticks;
    uint32_t what;
    memcpy(&what, &rounded, sizeof what);
    return what & ~(uint32_t)EXCERPT_IS_LINK;
}

static inline uint64_t excerpt_unpack_outside(uint32_t what)
{
    float ticks;
    memcpy(&ticks, &what, sizeof ticks);
    return ticks > 0 && ticks < 0x1p62F ? (uint64_t)ticks : 0;
}

/* Lane 0 holds the windows. Any other holds long calls: those of at least 2^lane ticks, with the
 * time before them, and of less than twice that. */
enum { WINDOW_LANE = 0, EXCERPT_LANES = 64, BLOCK_ENTRIES = 30 };

struct excerpt_block {
    uint64_t owners;   /* for whoever provides the memory */
    uint64_t from, to; /* in a window, the dates between which the starts are this block's */
    uint32_t sequence; /* 0 if it is free; the one before plus one, if it goes on from that */
    uint16_t count;
    uint8_t lane;
    uint8_t spills; /* its last call has more links than it holds */
    struct excerpt_entry entries[BLOCK_ENTRIES];
    uint32_t sequence_again; /* differs in a copy that was made while the block was reused */
    uint32_t unused[7];
};

_Static_assert(sizeof(struct excerpt_block) == 1024, "the pools are counted in KiB");
