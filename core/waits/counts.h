/* A rank's counts of messages, by which a send and its receive get the same number though most
 * others were never logged. A counter serves one peer and direction, and those tags and
 * communicators that share a hash. Both ends must know the same size of the job. */
#pragma once

#include "core/compiler.h"
#include "core/profile/schema.h"

/* The most that the counters take, while each peer can have one. */
enum { COUNTS_ROOM = 128 << 10 };

/* Only so many high bits of a communicator's number go into the hash. */
enum { BUCKET_BITS = 6 };

struct message_count {
    uint32_t of[2]; /* sends, and receives */
};

static inline size_t counts_length(uint32_t job_size, unsigned shift)
{
    return ((size_t)job_size - PEER_UNKNOWN) << (32 - shift);
}

/* A large job has fewer counters for each peer, and so a larger shift, up to 32. */
static inline unsigned counts_shift(uint32_t job_size)
{
    unsigned shift = 32 - BUCKET_BITS;
    while (shift < 32 &&
           counts_length(job_size, shift) * sizeof(struct message_count) > COUNTS_ROOM)
        shift++;
    return shift;
}

/* Where rank 0's counters start. Those before it serve the peers PEER_*. */
static inline size_t counts_origin(unsigned shift)
{
    return counts_length(0, shift);
}

/* Counted from that origin. With a shift of 63 it is -1 or 0. */
static ALWAYS_INLINE int64_t counts_index(unsigned shift, int32_t peer, int32_t tag,
                                          uint32_t communicator)
{
    uint32_t hash = (uint32_t)tag * UINT32_C(0x9e3779b1) ^ communicator;
    return (int64_t)((uint64_t)(uint32_t)peer << 32 | hash) >> shift;
}
