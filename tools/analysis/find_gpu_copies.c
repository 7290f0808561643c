/* Ranks that wait for copies while their GPU runs no kernel. */
#include "io/text/units.h"
#include "tools/analysis/gpu_loads.h"

#include <math.h>

static const double small_copy = 64 * 1024;
enum { LEAST_REPEATS = 4, MANY_COPIES = 100 }; /* per rank */

static double time_of(const struct profile *profile, uint32_t node)
{
    return (double)profile_spread(profile, METRIC_TIME, node).sum;
}

/* A fill is the GPU's own work, as a kernel is. */
static double share_of_copies(const struct profile *profile)
{
    double copies = 0, fills = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        copies += profile->nodes[i].kind == NODE_DEVICE_COPY ? time_of(profile, i) : 0;
        fills += profile->nodes[i].kind == NODE_DEVICE_FILL ? time_of(profile, i) : 0;
    }
    return copies / fmax(copies + fills, 1);
}

/* The longest copy that the call makes itself; or else the longest asynchronous one. */
static uint32_t awaited_copy(const struct profile *profile, uint32_t call)
{
    struct leader own = {0}, left = {0};
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t parent = profile->nodes[i].parent;
        if (profile->nodes[i].kind != NODE_DEVICE_COPY)
            continue;
        if (parent == call)
            leader_add(&own, i, time_of(profile, i));
        else if (parent == NONE || profile->nodes[parent].kind != NODE_CALL ||
                 profile->nodes[parent].classes & CALL_NONBLOCKING)
            leader_add(&left, i, time_of(profile, i));
    }
    return own.largest > 0 ? own.index : left.largest > 0 ? left.index : NONE;
}

static const char *advice(const struct device_site *copy, const struct node *node)
{
    double calls = (double)copy->calls / node->ranks_present;
    if (calls >= MANY_COPIES && (double)copy->bytes < small_copy * (double)copy->calls)
        return "Join those small copies into fewer, or keep that data on the GPU.";
    if (node->number != COPY_TO_DEVICE && node->number != COPY_TO_HOST)
        return "Copy less, or on another stream while kernels run.";
    if (calls < LEAST_REPEATS)
        return "Copy less, or from pinned memory and in pieces while kernels run.";
    return "Keep that data on the GPU, or copy it from pinned memory on another stream while "
           "kernels run.";
}

static char *describe(const struct profile *profile, const struct device_site *call,
                      const char *label)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Ranks wait for copies while no kernel runs, most of all in %s.", label);
    uint32_t node = awaited_copy(profile, call->node);
    if (node == NONE)
        return g_string_free(g_string_append(text, " Copy less, or while kernels run."), FALSE);
    g_autoptr(GArray) copies = device_sites_list(profile, DEVICE_COPIES);
    const struct device_site *copy = device_sites_find(copies, profile, node);
    g_autofree char *name = device_site_label(copy, profile);
    g_string_append_printf(
        text, " The %s moves %s in all, at %s. %s", name, units_bytes((double)copy->bytes).text,
        units_rate((double)copy->bytes, copy->time).text, advice(copy, &profile->nodes[node]));
    return g_string_free(text, FALSE);
}

static void find_slow_copies(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    double share = inquiry->gpu_loads->len ? share_of_copies(profile) : 0;
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        struct gpu_load *load = gpu_load_at(inquiry, i);
        load->loss = load->gpu ? fmin(share * load->losses[CALL_LOSS_COPIES],
                                      inquiry->run - load->gpu->kernels.most)
                               : 0;
    }
    double gain = gpu_loads_gain(inquiry);
    if (gain < least_gpu_loss * inquiry->run)
        return;
    g_autoptr(GArray) calls = device_sites_list(profile, DEVICE_CALLS);
    const struct device_site *call = call_sites_worst(calls, profile, CALL_LOSS_COPIES);
    if (!call)
        return;
    char *label = device_site_label(call, profile);
    gpu_loads_report(inquiry, (struct finding){.rank = gpu_loads_worst(inquiry)->member->rank.id,
                                               .gain = gain,
                                               .where = label,
                                               .text = describe(profile, call, label),
                                               .evidence = g_strdup("devices"),
                                               .node = &profile->nodes[call->node]});
}

const struct finding_kind gpu_copies_kind = {.name = "gpu_copies",
                                             .title = "Time lost in copies",
                                             .sought = "costly GPU copies",
                                             .find = find_slow_copies,
                                             .needs = NEED_GPU,
                                             .compares_ranks = true,
                                             .is_bound = true,
                                             .changes_gpu_work = true};
