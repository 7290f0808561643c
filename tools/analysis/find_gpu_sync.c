/* Ranks that synchronize or allocate so often that their GPU runs dry. A wait during which the GPU
 * works loses nothing. */
#include "io/text/units.h"
#include "tools/analysis/gpu_loads.h"

#include <math.h>

/* Between two synchronizations. So little of the host's time is the launch of the next kernel,
 * which would be hidden behind the last one if the host did not wait for that. */
static const double longest_launch = 50e3;

/* One before each MPI call may well be needed. */
static double needless_share(const struct gpu_load *load)
{
    double needed = (double)load->member->rank.totals[TOTAL_MPI_CALLS];
    return fmax(load->synchronizations - needed, 0) / fmax(load->synchronizations, 1);
}

/* The host's time that the GPU's work could hide. */
static double time_in_turn(const struct gpu_load *load)
{
    double host = load->exposed + load->losses[CALL_LOSS_LAUNCHES];
    return host <= longest_launch * load->synchronizations
               ? needless_share(load) * fmin(host, load->kernel_wait)
               : 0;
}

static void leave_the_rest_to_idling(struct inquiry *inquiry)
{
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        struct gpu_load *load = gpu_load_at(inquiry, i);
        double *launches = &load->losses[CALL_LOSS_LAUNCHES];
        double left = 1 - time_in_turn(load) / fmax(load->exposed + *launches, 1);
        load->exposed *= left;
        *launches *= left;
    }
}

static const char *advice(unsigned classes)
{
    if (classes & CALL_ALLOCATE)
        return "Allocate once and reuse that memory, or take it from a pool.";
    if (classes & CALL_LAUNCH)
        return "Launch without waiting, as nowait does in OpenMP, or join small kernels into one.";
    return "Work on one stream runs in order anyway, so wait only where the host needs a result.";
}

static void find_needless_waits(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    double waits = 0, allocations = 0;
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        struct gpu_load *load = gpu_load_at(inquiry, i);
        double waiting =
            needless_share(load) * load->losses[CALL_LOSS_LATENCY] + time_in_turn(load);
        load->loss = load->gpu ? fmin(waiting + load->losses[CALL_LOSS_ALLOCATIONS],
                                      inquiry->run - load->gpu->busy.most)
                               : 0;
        waits += waiting;
        allocations += load->losses[CALL_LOSS_ALLOCATIONS];
    }
    double gain = gpu_loads_gain(inquiry);
    if (gain < least_gpu_loss * inquiry->run)
        return;
    g_autoptr(GArray) calls = device_sites_list(profile, DEVICE_CALLS);
    const struct device_site *call = call_sites_worst(
        calls, profile, waits < allocations ? CALL_LOSS_ALLOCATIONS : CALL_LOSS_LATENCY);
    if (!call)
        return;
    char *label = device_site_label(call, profile);
    struct finding finding = {
        .rank = gpu_loads_worst(inquiry)->member->rank.id,
        .gain = gain,
        .where = label,
        .text = g_strdup_printf(
            "The GPU runs dry in and between calls that block, most of all %s, which is called "
            "%s. %s",
            label, units_counted((uint64_t)call->calls, "time").text,
            advice(profile->nodes[call->node].classes)),
        .evidence = g_strdup("devices"),
        .node = &profile->nodes[call->node]};
    if (gpu_loads_report(inquiry, finding))
        leave_the_rest_to_idling(inquiry);
}

const struct finding_kind gpu_sync_kind = {.name = "gpu_sync",
                                           .title = "Time lost in synchronization",
                                           .sought = "costly GPU synchronization",
                                           .find = find_needless_waits,
                                           .needs = NEED_GPU,
                                           .compares_ranks = true,
                                           .is_bound = true,
                                           .changes_gpu_work = true};
