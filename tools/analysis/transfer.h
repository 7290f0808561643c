/* The part of MPI's time that is not waiting, and how sure that is. Times are nanoseconds. */
#pragma once

#include "tools/analysis/inquiry.h"

/* Sums over ranks. */
struct transfer_time {
    double time;     /* the best estimate. With no data on waiting, it is all of the time. */
    double least;    /* of that, what cannot be waiting */
    double critical; /* of that, what is on the critical path, if the inquiry knows the path */
};

struct transfer_time transfer_at(const struct inquiry *inquiry, uint32_t site);
void transfer_add(struct transfer_time *sum, struct transfer_time part, double share);

static inline bool transfer_is_sure(struct transfer_time transfer)
{
    return transfer.least >= transfer.time / 2;
}

/* What the run would shorten by without it. */
double transfer_cost(const struct inquiry *inquiry, struct transfer_time transfer);

/* A sentence for a finding whose time may be waiting, which says how to find out. */
const char *transfer_doubt(const struct inquiry *inquiry);
