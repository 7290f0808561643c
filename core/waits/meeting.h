/* Where the ends of a message, or the members of a collective, learn of each other. Each offers its
 * times to a host that is chosen by a hash, so that no rank has more to do than the others. */
#pragma once

#include "core/waits/gates.h"

/* One link of one rank. */
struct offer {
    uint64_t posted;
    uint64_t start, end; /* of the call that completed it, with the spin before; or both 0 */
    uint32_t link, call;
    int32_t rank, peer, tag;
    uint32_t communicator, number, total;
    uint8_t kind, side;
    bool on_main;          /* it was posted by a call in the log */
    bool has_all_messages; /* as in its log, like the next */
    bool paused;
};

struct answer {
    uint64_t ready;  /* when the last partner that the call is known to need was ready; or 0 */
    uint64_t posted; /* the same moment, on the partner's clock */
    uint64_t awaited_since; /* if its peer, or every other member, waited for it: from when */
    uint32_t link;
    int32_t peer;  /* that partner */
    int32_t guess; /* if `unsure`, a rank that may have come later still; or PEER_UNKNOWN */
    int32_t host;
    uint32_t gate;     /* the host's, that waits for the link's ideal time of posting; or NONE */
    uint16_t releases; /* how many of the host's gates the call waits for */
    bool unsure : 1;   /* some partner is not in its log */
    bool all_met : 1, is_cut : 1, came_last : 1;
};

/* An offer at its host. */
struct guest {
    const struct offer *offer;
    struct answer answer;
};

/* The offers of one channel or one collective. */
struct meeting {
    struct analyst *analyst;
    struct gates *gates; /* null if the ideal run is not played */
    struct guest *guests;
    size_t count;
    uint64_t tolerance; /* by how much the clocks may reverse two moments */
    bool has_one_clock;
};

static inline bool offer_blocks_at(const struct offer *offer, uint64_t time)
{
    return offer->start < time && time <= offer->end;
}

/* Notes that the guest's call could not end before `partner` was posted. */
void meeting_needs(struct guest *guest, const struct guest *partner);

/* The guest's own gate. NONE if it has no time in the ideal run. */
uint32_t meeting_gate(const struct meeting *meeting, struct guest *guest);

/* Makes the guest's call wait for a gate in the ideal run. */
void meeting_hold(const struct meeting *meeting, struct guest *guest, uint32_t gate);
