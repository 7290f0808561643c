/* What the OpenMP threads of each rank make of its useful time. Times are nanoseconds. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

struct inquiry;

enum thread_loss { LOSS_IMBALANCE, LOSS_LOCKS, LOSS_IDLE, THREAD_LOSSES };

struct thread_load {
    int32_t rank;
    double weight; /* how many ranks it stands for */
    double useful;
    double threads;          /* the mean size of its teams; 0 if it has none of several */
    double serial, parallel; /* its useful time outside such teams, and in them */
    double work;             /* the part of `parallel` in which the mean thread works */
    double losses[THREAD_LOSSES];
    uint32_t after_most_serial; /* the region after its longest serial code; NONE for the end */
};

/* Of the panel's ranks, or else of the mean rank. Empty for a profile without parallel regions. */
GArray *thread_loads_read(struct inquiry *inquiry);

/* What the run would shorten by without a loss: only until another rank is the busiest. */
double thread_loads_gain(const GArray *loads, enum thread_loss loss);

/* Of the ranks that have teams. docs/kokkos-openmp.md defines each factor. */
struct thread_efficiency {
    bool is_known; /* the job is complete, and its threads do a fair part of its work */
    double whole, serial_code, barriers, locks;
    double threads, serial, parallel; /* of the mean rank */
};

struct thread_efficiency thread_efficiency_of(const struct profile *profile, const GArray *loads);

/* Below this share of the run, a loss among threads is no finding. */
static const double least_thread_loss = 0.1;
