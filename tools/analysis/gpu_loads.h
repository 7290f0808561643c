/* How each rank's useful time divides between its own code and its GPU. Times are nanoseconds. */
#pragma once

#include "tools/analysis/device_sites.h"
#include "tools/analysis/panel.h"

/* Below this share of the run, a loss in copies or in synchronization is no finding. */
static const double least_gpu_loss = 0.1;

/* The parts of the time in calls to a runtime that a change to those calls can gain. */
enum call_loss {
    CALL_LOSS_COPIES,      /* only copies ran, or the runtime prepared them */
    CALL_LOSS_LATENCY,     /* a synchronization outlasted the work */
    CALL_LOSS_ALLOCATIONS, /* repeated ones */
    CALL_LOSS_LAUNCHES,    /* the GPU had nothing to do meanwhile */
    CALL_LOSSES,
};

struct gpu_load {
    const struct panelist *member;
    const struct gpu *gpu; /* that works most for it; null if none does, and then the rest is 0 */
    struct gpu_user use;   /* of that one */
    double busy;           /* of all its GPUs: a sum, but at most the run */

    double work;        /* its useful time, less what findings about GPUs have claimed */
    double kernel_wait; /* it waited, or polled, while its kernels ran */
    double queued;      /* it waited while, it seems, other ranks had its GPU */
    double hidden;      /* its GPUs worked while it was outside their runtime */
    double exposed;     /* it ran its own code while its GPUs had nothing to do: at least this */
    double losses[CALL_LOSSES];
    double synchronizations; /* how many */

    double loss; /* for gpu_loads_gain(). It may be negative. */
};

/* Gives the inquiry one for each member of the panel. It has none without a panel, without a GPU in
 * use, and if too many records were dropped. */
void gpu_loads_read(struct inquiry *inquiry);

static inline struct gpu_load *gpu_load_at(const struct inquiry *inquiry, unsigned index)
{
    return &g_array_index(inquiry->gpu_loads, struct gpu_load, index);
}

/* All zeros for a rank that has none. */
struct gpu_load gpu_load_of(const struct inquiry *inquiry, int32_t rank);

/* What the run would shorten by without each rank's `loss`: only until another is the busiest. */
double gpu_loads_gain(const struct inquiry *inquiry);

/* The rank with the largest `loss`. */
const struct gpu_load *gpu_loads_worst(const struct inquiry *inquiry);

/* As inquiry_add(), and hedges if records are missing. Takes each `loss` off its rank's work. */
bool gpu_loads_report(struct inquiry *inquiry, struct finding finding);

/* The site of DEVICE_CALLS with the most of a loss; null if none has any. */
const struct device_site *call_sites_worst(const GArray *sites, const struct profile *profile,
                                           enum call_loss loss);
