/* A GPU that has nothing to do while the host runs its own code, or launches small kernels. */
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/gpu_loads.h"
#include "tools/analysis/tree.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

static const double least_share = 0.2;  /* of the run */
static const double named_share = 0.25; /* of the gain, that some code must have to be named */
enum { WIDEST_NAME = 60 };

/* What findings about the host's code have claimed of the mean rank's time. */
static double claimed_on_host(const struct inquiry *inquiry)
{
    double claimed = fmax(inquiry->stalled, inquiry->outside.least_file_blocked);
    for (unsigned i = 0; i < inquiry->findings->len; i++) {
        const struct finding *finding = &g_array_index(inquiry->findings, struct finding, i);
        if (finding->kind->needs & NEED_OPENMP || finding->kind->distorts)
            claimed += finding->gain;
    }
    return claimed;
}

/* Means over the ranks that rely on a GPU. */
struct idling {
    double in_code, in_launches, hidden, kernel_wait;
};

static struct idling set_losses(struct inquiry *inquiry)
{
    struct idling sums = {0};
    double ranks = 0;
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        struct gpu_load *load = gpu_load_at(inquiry, i);
        load->loss = 0;
        if (!load->gpu || !gpu_is_relied_on(load->gpu, inquiry->run))
            continue;
        double in_code = fmax(load->exposed - load->member->growth, 0);
        double in_launches = load->losses[CALL_LOSS_LAUNCHES], weight = load->member->weight;
        load->loss = fmin(in_code + in_launches, inquiry->run - load->gpu->busy.most);
        ranks += weight;
        sums.in_code += weight * in_code;
        sums.in_launches += weight * in_launches;
        sums.hidden += weight * load->hidden;
        sums.kernel_wait += weight * load->kernel_wait;
    }
    ranks = fmax(ranks, 1);
    return (struct idling){fmax(sums.in_code / ranks - claimed_on_host(inquiry), 0),
                           sums.in_launches / ranks, sums.hidden / ranks, sums.kernel_wait / ranks};
}

static bool is_own_function(const struct profile *profile, const struct node *node)
{
    return node->kind == NODE_SAMPLE && node->site != NONE && profile->sites[node->site].is_own &&
           *profile->sites[node->site].function;
}

/* By node, the main thread's own time in the user's code, over all ranks: of sampled functions
 * with the libraries that they call, or else of regions and the like. */
static uint128 *own_times(const struct profile *profile, bool sampled)
{
    uint32_t metric = sampled ? profile_find_role(profile, ROLE_MAIN_FRAME_TIME) : METRIC_MAIN_TIME;
    uint128 *times = g_new0(uint128, profile->node_count);
    for (uint32_t i = 0; metric != NONE && i < profile->node_count; i++)
        times[i] = node_is_on_host(&profile->nodes[i]) ? profile_spread(profile, metric, i).sum : 0;
    profile_subtract_children(profile, times);
    g_autofree bool *early = tree_began_before_run(profile);
    for (uint32_t i = profile->node_count; i-- > 0;) {
        const struct node *node = &profile->nodes[i];
        if (kind_is(node->kind, KIND_CALL) || node->kind == NODE_SYSTEM_CALL ||
            node->kind == NODE_SAMPLED_FILE || node_is_mpi_frame(profile, node) ||
            node_is_in_runtime(profile, i) || early[i])
            times[i] = 0;
        if (!sampled || is_own_function(profile, node))
            continue;
        if (profile_enclosing(profile, i) != NONE)
            times[node->parent] += times[i];
        times[i] = 0;
    }
    return times;
}

/* Any of the hidden time may be that code's, so it must have much more. NONE if none has. */
static uint32_t exposed_code(const struct inquiry *inquiry, double gain, double hidden)
{
    const struct profile *profile = inquiry->profile;
    for (int sampled = 1; sampled >= 0; sampled--) {
        g_autofree uint128 *times = own_times(profile, sampled);
        struct leader code = {0};
        for (uint32_t i = 0; i < profile->node_count; i++)
            leader_add(&code, i, (double)times[i] / MAX(profile->nodes[i].ranks_present, 1));
        if (code.largest - hidden >= named_share * gain)
            return code.index;
    }
    return NONE;
}

/* The ranks were blocked for so long that it is most of the idling, wherever else it fell. */
static bool is_mostly_blocked(const struct inquiry *inquiry, struct idling idling, double blocked)
{
    const struct outside *outside = &inquiry->outside;
    return !threads_worked_meanwhile(outside->blocked, outside->thread_cpu_time) &&
           blocked - idling.hidden - claimed_on_host(inquiry) > idling.in_code / 2;
}

static void blame_blocking(struct finding *finding, GString *text, const struct profile *profile)
{
    finding->where = g_strdup("the code between the calls to the GPU");
    g_string_append_printf(
        text,
        " while the host is blocked, as in a sleep or a wait for a file; %s shows "
        "where. Shorten that wait, or let kernels run during it.",
        profile_frame_time(profile) == NONE ? "pmpiprof --sample" : "the view samples");
}

static void blame_code(struct finding *finding, GString *text, const struct inquiry *inquiry,
                       struct idling idling)
{
    const struct profile *profile = inquiry->profile;
    uint32_t node = exposed_code(inquiry, finding->gain, idling.hidden);
    g_string_append(text, " while the host computes");
    if (node != NONE) {
        finding->node = &profile->nodes[node];
        finding->where = g_strdup(finding->node->name);
        g_autofree char *name = text_shorten(finding->node->name, WIDEST_NAME);
        bool sampled = finding->node->kind == NODE_SAMPLE;
        g_string_append_printf(text, ", most of all in the %s %s.",
                               sampled ? "function" : node_kind_name(finding->node->kind), name);
    } else {
        finding->where = g_strdup("the code between the calls to the GPU");
        g_string_append(text, profile_frame_time(profile) == NONE
                                  ? "; pmpiprof --sample shows where."
                                  : ", in many places.");
    }
    g_string_append(text, " Move that work to the GPU");
    g_autoptr(GArray) calls = device_sites_list(profile, DEVICE_CALLS);
    struct leader wait = {0};
    for (unsigned i = 0; i < calls->len; i++)
        leader_add(&wait, i, g_array_index(calls, struct device_site, i).kernel_wait);
    if (idling.kernel_wait < inquiry->least_gain || wait.largest == 0) {
        g_string_append(text, ", or make it faster.");
        return;
    }
    g_autofree char *label =
        device_site_label(&g_array_index(calls, struct device_site, wait.index), profile);
    g_string_append_printf(text, ", or do it while kernels run: %s waits %s for them.", label,
                           units_time(wait.largest / profile->rank_count).text);
}

static void blame_host(struct finding *finding, GString *text, const struct inquiry *inquiry,
                       struct idling idling)
{
    if (is_mostly_blocked(inquiry, idling, outside_idle(&inquiry->outside))) {
        blame_blocking(finding, text, inquiry->profile);
        return;
    }
    blame_code(finding, text, inquiry, idling);
    /* If the runtime spins in its waits, all the blocked time lies in that code. */
    if (profile_frame_time(inquiry->profile) == NONE &&
        is_mostly_blocked(inquiry, idling, inquiry->outside.blocked))
        g_string_append(text, " The host is often blocked, so that code may only be waiting.");
}

static void blame_launches(struct finding *finding, GString *text, const struct profile *profile)
{
    g_autoptr(GArray) calls = device_sites_list(profile, DEVICE_CALLS);
    const struct device_site *call = call_sites_worst(calls, profile, CALL_LOSS_LAUNCHES);
    finding->node = call ? &profile->nodes[call->node] : NULL;
    finding->where = call ? device_site_label(call, profile) : g_strdup("many places");
    g_string_append_printf(text,
                           " between kernels that take less time to run than to launch, most of "
                           "all in %s. Join them into fewer, or launch them as a graph.",
                           finding->where);
}

static void find_idle_gpus(struct inquiry *inquiry)
{
    struct idling idling = set_losses(inquiry);
    /* What one rank has beyond the mean is the ranks' imbalance, and has its own finding. */
    double gain = fmin(gpu_loads_gain(inquiry), idling.in_code + idling.in_launches);
    if (gain < least_share * inquiry->run)
        return;
    const struct gpu_load *worst = gpu_loads_worst(inquiry);
    struct finding finding = {
        .rank = worst->member->rank.id, .gain = gain, .evidence = g_strdup("devices")};
    GString *text = g_string_new("The GPU of ");
    label_gpu_users(text, worst->gpu);
    g_string_append_printf(text, " is busy for %s%s of the run, and idles",
                           worst->gpu->busy.most > worst->gpu->busy.least ? "at most " : "",
                           units_percent(worst->gpu->busy.most, inquiry->run).text);
    if (idling.in_launches > idling.in_code)
        blame_launches(&finding, text, inquiry->profile);
    else
        blame_host(&finding, text, inquiry, idling);
    finding.text = g_string_free(text, FALSE);
    gpu_loads_report(inquiry, finding);
}

const struct finding_kind gpu_idle_kind = {.name = "gpu_idle",
                                           .title = "Idle GPU",
                                           .sought = "idle GPUs",
                                           .find = find_idle_gpus,
                                           .needs = NEED_GPU,
                                           .compares_ranks = true,
                                           .is_bound = true,
                                           .changes_gpu_work = true};

/* NOLINTEND(clang-analyzer-unix.Malloc) */
