/* The records of messages, requests and collectives that lie inside one rank's MPI calls.
 *
 * Readers of OTF2 match these by their order alone. So a message or collective that some rank of
 * the trace lacks is left out on all, since it would shift every later one. */
#pragma once

#include "core/match/pairing.h"
#include "io/otf2/communicators.h"
#include "io/otf2/regions.h"

enum mark_type {
    MARK_SEND,
    MARK_ISEND,
    MARK_IRECV_REQUEST,
    MARK_COLLECTIVE_BEGIN,
    MARK_COLLECTIVE_REQUEST,
    /* Those above are at the start of their call, and these at its end. */
    MARK_RECV,
    MARK_IRECV,
    MARK_ISEND_COMPLETE,
    MARK_COLLECTIVE_END,
    MARK_COLLECTIVE_COMPLETE,
};

static inline bool mark_is_at_end(enum mark_type type)
{
    return type >= MARK_RECV;
}

struct mark {
    uint32_t event;
    enum mark_type type;
    uint64_t posted, request, sent, received;
    uint32_t communicator, peer; /* a rank in it: for a collective, the root */
    uint32_t tag;
    OTF2_CollectiveOp operation;
};

/* What the marks of all ranks come from, and how many were left out. */
struct marking {
    const struct regions *regions;
    const struct pairing *pairing;
    struct communicators *communicators;
    uint64_t unmatched;  /* ends of messages whose other end is not in the trace */
    uint64_t incomplete; /* calls of collectives that some member lacks */
};

/* First, for each rank: notes its communicators and their collectives. */
void marks_survey(struct marking *marking, uint32_t lane, const struct rank *rank);

/* Then, once the messages are paired and the members numbered: a rank's marks, by event, and within
 * one in the order in which they are written. The caller frees them. */
GArray *marks_of(struct marking *marking, uint32_t lane, const struct rank *rank);
