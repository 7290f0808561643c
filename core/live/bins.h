/* The history in a live file. */
#pragma once

#include "core/live/format.h"

enum { LIVE_BINS = 64, LIVE_CODE_PER_BIN = 6, LIVE_HISTORY_LIMIT = 32 << 10 };

struct live_code {
    uint64_t calls, ticks_before;
    live_ref node; /* 0 past the last */
};

struct live_bin {
    struct bin bin;                           /* with its times in ticks */
    struct live_code code[LIVE_CODE_PER_BIN]; /* the most time first */
};

/* Bins are in no order. Two are merged into a free place, and one store then swaps them for it, so
 * the history is whole at any moment. What follows the last bin shows in the thread's totals. */
struct live_history {
    struct live_record record;
    uint64_t in_use;                                  /* a bit for each bin */
    uint64_t calls_before, bytes_before[BYTES_KINDS]; /* the main thread's, at the run's start */
    struct live_bin bins[LIVE_BINS];
};

_Static_assert(sizeof(struct bin) == 23 * sizeof(uint64_t), "live files hold a bin as it is");
_Static_assert(sizeof(struct live_history) <= LIVE_HISTORY_LIMIT, "a history is bounded");

static inline uint64_t *bin_bytes(struct bin *bin, enum live_bytes kind)
{
    uint64_t *const members[BYTES_KINDS] = {&bin->bytes_sent, &bin->bytes_received,
                                            &bin->bytes_written, &bin->bytes_read};
    return members[kind];
}

/* The record, if it counts MPI calls of that thread, or their bytes; else null. */
static inline const struct live_call *live_call_of(const struct live_record *record,
                                                   live_ref thread)
{
    const struct live_call *call = (const void *)record;
    bool is_call = record->type == LIVE_NODE && record->size >= sizeof *call &&
                   (call->node.kind == NODE_MPI || call->node.kind == NODE_CALL_PATH ||
                    call->node.kind == NODE_OVERFLOW);
    return is_call && call->node.thread == thread ? call : NULL;
}

/* The visits of the node `overflow` need not be MPI calls. */
static inline uint64_t live_call_count(const struct live_call *call)
{
    return call->node.kind == NODE_OVERFLOW ? 0 : call->node.calls;
}

static inline bool live_call_polls(const struct live_call *call)
{
    return call->node.classes & (CALL_POLL | CALL_PARTIAL);
}
