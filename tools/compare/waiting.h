/* How much of an MPI call is waiting: as the profile has it, or else inferred from its totals.
 * Times are nanoseconds, as means over ranks. */
#pragma once

#include "core/profile/profile.h"

/* What is known about waiting, from least to most. */
enum evidence {
    EVIDENCE_TOTALS, /* only times, calls and bytes */
    EVIDENCE_WAITS,  /* each call's waiting too */
    EVIDENCE_PATH,   /* and its causes, and the critical path */
};

static const char *const evidence_words[] = {"totals", "waits", "path"};

/* One rank waits for no other, so all is known about it. */
enum evidence evidence_of(const struct profile *profile);

struct call_waiting {
    double main;   /* in the call, on the main thread */
    double others; /* on other threads, which makes the run no longer */
    double spin;   /* between the polls of a loop that does nothing else: part of `time_before` */
};

/* By node, with call paths too; freed with g_free(). Uses no more than `evidence`, which the
 * profile must have. */
struct call_waiting *waiting_by_node(const struct profile *profile, enum evidence evidence);

/* How much more the busiest rank works than the mean one, which must wait for that long. */
double imbalance_of(const struct profile *profile);

/* How long before the last rank the mean one reaches MPI_Finalize. */
double final_waiting_of(const struct profile *profile);

/* The share of a node's time that is on the main thread. */
double main_share_of(const struct profile *profile, uint32_t node);
