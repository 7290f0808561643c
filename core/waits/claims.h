/* The notes by which blame travels. A waiter has a debt, and makes a claim on the rank that it
 * waited for. A relay joins the claims on one call into one charge, so that a late rank does not
 * hear from every other. Labels then go from the causes to the waiters, and debts the other way. */
#pragma once

#include "core/waits/interval.h"

/* The call that was waited for. Waits of very different lengths have different reasons, so they are
 * kept apart by their power of two. */
struct subject {
    uint64_t posted; /* when the late call began */
    int32_t culprit;
    uint32_t magnitude;
};

/* The content of a NOTE_CLAIM; and of a NOTE_CHARGE, whose sender is a relay. */
struct claim {
    struct subject subject;
    uint64_t span, wait;
    int32_t sender;
    uint32_t index; /* the sender's debt, or its group of claims */
    struct outline outline;
};

/* Where most of a wait began. */
struct label {
    int32_t rank; /* or PEER_UNKNOWN */
    uint32_t key;
    /* The chain of waits since then. If it comes back to a rank, the ranks work in turn. */
    int32_t landmark;
    uint32_t length : 30;
    uint32_t is_circle : 1, is_transfer : 1;
};

#define NO_LABEL ((struct label){.rank = PEER_UNKNOWN, .landmark = PEER_UNKNOWN})

/* The content of a NOTE_LABEL_TO_RELAY, for a group; and of a NOTE_LABEL, for a debt. */
struct labelling {
    struct label label;
    uint32_t index;
};

/* The content of a NOTE_DEBT_TO_RELAY. */
struct payment {
    struct subject subject;
    double amount;
};

/* The content of a NOTE_DEBT: all debts of a relay's group. */
struct settlement {
    double amount;
    int32_t relay;
    uint32_t group;
};
