/* A GPU that has more to do than those of like ranks, while the job waits for it. */
#include "io/text/units.h"
#include "tools/analysis/gpu_loads.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Means over the GPUs that a role uses. */
struct usual {
    double kernels, users, growth;
};

static bool is_of_role(const struct gpu_load *load, uint32_t role)
{
    return load->gpu && load->member->role == role;
}

static struct usual usual_of(const struct inquiry *inquiry, uint32_t role)
{
    struct usual sums = {0};
    double gpus = 0;
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        const struct gpu_load *load = gpu_load_at(inquiry, i);
        if (!is_of_role(load, role))
            continue;
        double weight = load->member->weight * load->use.busy / load->gpu->asked;
        gpus += weight;
        sums.kernels += weight * load->gpu->kernels.most;
        sums.growth += weight * load->member->growth;
        sums.users += load->member->weight;
    }
    return gpus > 0 ? (struct usual){sums.kernels / gpus, sums.users / gpus, sums.growth / gpus}
                    : sums;
}

/* A rank gains only what it waits for its GPU. One whose GPU gets more to do is taken to lose all
 * of that. */
static void set_losses(struct inquiry *inquiry, uint32_t role)
{
    struct usual usual = usual_of(inquiry, role);
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        struct gpu_load *load = gpu_load_at(inquiry, i);
        if (!is_of_role(load, role))
            continue;
        double excess = load->gpu->kernels.most - usual.kernels;
        double grown = fmax(load->member->growth - usual.growth, 0);
        load->loss =
            fmin(excess > 0 ? fmax(excess - grown, 0) : excess, load->kernel_wait + load->queued);
    }
}

/* The kernel in which a rank has the most beyond the mean, or else its longest; or NONE. */
static uint32_t uneven_kernel(struct inquiry *inquiry, const struct panelist *member)
{
    const struct profile *profile = inquiry->profile;
    g_autofree uint64_t *times = g_new(uint64_t, profile->node_count);
    panel_read_values(inquiry, &member->rank, METRIC_TIME, times);
    struct leader excess = {0}, time = {0};
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (profile->nodes[i].kind != NODE_DEVICE && profile->nodes[i].kind != NODE_DEVICE_GRAPH)
            continue;
        double mean = spread_mean(profile_spread(profile, METRIC_TIME, i), profile->rank_count);
        leader_add(&excess, i, (double)times[i] - mean);
        leader_add(&time, i, (double)times[i]);
    }
    return excess.largest > 0 ? excess.index : time.largest > 0 ? time.index : NONE;
}

static char *describe(const struct inquiry *inquiry, const struct gpu_load *load,
                      const char *kernel)
{
    const struct gpu *gpu = load->gpu;
    GString *text = g_string_new("The GPU of ");
    label_gpu_users(text, gpu);
    g_string_append_printf(text, " runs kernels for %s%s, longer than the others, which then wait.",
                           gpu->kernels.most > gpu->kernels.least ? "up to " : "",
                           units_time(gpu->kernels.most).text);
    if (gpu->users->len > usual_of(inquiry, load->member->role).users + 0.01)
        g_string_append(text, " It serves more ranks than they do: give every GPU as many.");
    else
        g_string_append_printf(text,
                               " The largest difference is in %s. Spread that work more evenly; if "
                               "it is even, that GPU is slower.",
                               kernel);
    return g_string_free(text, FALSE);
}

static void find_uneven_gpus(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    /* Spreading the ranks over the idle GPUs changes every load. */
    if (!inquiry->gpu_loads->len || inquiry->sharing_gain > 0)
        return;
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++)
        gpu_load_at(inquiry, i)->loss = 0;
    for (uint32_t role = 0; role < inquiry->roles.count; role++)
        set_losses(inquiry, role);
    double gain = gpu_loads_gain(inquiry);
    if (gain < inquiry->least_gain)
        return;
    const struct gpu_load *worst = gpu_loads_worst(inquiry);
    uint32_t node = uneven_kernel(inquiry, worst->member);
    if (node == NONE)
        return;
    g_autoptr(GArray) kernels = device_sites_list(profile, DEVICE_KERNELS);
    char *label = device_site_label(device_sites_find(kernels, profile, node), profile);
    gpu_loads_report(inquiry, (struct finding){.rank = worst->member->rank.id,
                                               .gain = gain,
                                               .where = label,
                                               .text = describe(inquiry, worst, label),
                                               .evidence = g_strdup("devices"),
                                               .node = &profile->nodes[node]});
}

const struct finding_kind gpu_imbalance_kind = {.name = "gpu_imbalance",
                                                .title = "Imbalance among GPUs",
                                                .find = find_uneven_gpus,
                                                .needs = NEED_GPU | NEED_RANKS,
                                                .compares_ranks = true,
                                                .changes_gpu_work = true};

/* NOLINTEND(clang-analyzer-unix.Malloc) */
