#include "tools/analysis/gpu_loads.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* The most that one call is taken to cost. Longer ones start the runtime, or wait for a GPU that
 * another job has, and no change to the call gains that. */
static const double longest_latency = 100e3, longest_allocation = 1e6;
static const double most_staging = 3; /* times the copy, for memory that is not pinned */

static const double most_dropped = 0.1; /* of the records that were kept */
enum { LEAST_POLLS = 100 };

/* Of some calls at one place. */
struct call_times {
    unsigned classes;
    double calls, time, device_wait, kernel_wait;
    double first; /* the longest call of each rank, which may have started the runtime */
};

static bool blocks(unsigned classes)
{
    return (classes & (CALL_WAIT | CALL_POLL | CALL_COPY)) ||
           ((classes & CALL_LAUNCH) && !(classes & CALL_NONBLOCKING));
}

/* A target region may copy as well, but has its latency even if it does not. */
static bool only_copies(unsigned classes)
{
    return (classes & (CALL_COPY | CALL_LAUNCH)) == CALL_COPY;
}

static bool synchronizes(unsigned classes)
{
    return blocks(classes) && !only_copies(classes) && !(classes & (CALL_POLL | CALL_ALLOCATE));
}

/* A target region waits by a call of CUDA's, and the two count as one. */
static bool is_own_synchronization(const struct profile *profile, const struct node *call)
{
    const struct node *outer = call->parent == NONE ? NULL : &profile->nodes[call->parent];
    return synchronizes(call->classes) &&
           !(outer && outer->kind == NODE_CALL && synchronizes(outer->classes));
}

static double loss_of(struct call_times times, enum call_loss loss)
{
    double copying = fmax(times.device_wait - times.kernel_wait, 0);
    double empty = fmax(times.time - times.device_wait, 0);
    double latency = fmin(empty, times.calls * longest_latency);
    switch (loss) {
    case CALL_LOSS_COPIES:
        if (only_copies(times.classes))
            return copying + fmin(empty, latency + most_staging * copying);
        return copying;
    case CALL_LOSS_LATENCY:
        return synchronizes(times.classes) ? latency : 0;
    case CALL_LOSS_ALLOCATIONS:
        if (times.classes & CALL_ALLOCATE && !(times.classes & CALL_COPY))
            return fmin(fmax(empty - times.first, 0), times.calls * longest_allocation);
        return 0;
    default:
        return times.classes & CALL_LAUNCH && !blocks(times.classes) ? latency : 0;
    }
}

/* Over all ranks. */
static double call_site_loss(const struct device_site *site, const struct profile *profile,
                             enum call_loss loss)
{
    const struct node *node = &profile->nodes[site->node];
    double longest = (double)profile_visits(profile, site->node).max;
    return loss_of((struct call_times){node->classes, (double)site->calls, site->time,
                                       site->device_wait, site->kernel_wait,
                                       longest * node->ranks_present},
                   loss);
}

const struct device_site *call_sites_worst(const GArray *sites, const struct profile *profile,
                                           enum call_loss loss)
{
    struct leader worst = {0};
    for (unsigned i = 0; i < sites->len; i++)
        leader_add(&worst, i,
                   call_site_loss(&g_array_index(sites, struct device_site, i), profile, loss));
    return worst.largest > 0 ? &g_array_index(sites, struct device_site, worst.index) : NULL;
}

enum value { CALLS, TIME, MAIN_TIME, SELF_TIME, DEVICE_WAIT, KERNEL_WAIT, VALUES };

/* By value, and then by node. A call's waits are its own, without those of calls inside it. */
static uint64_t *read_values(struct inquiry *inquiry, const struct panelist *member)
{
    const struct profile *profile = inquiry->profile;
    const uint32_t metrics[VALUES] = {METRIC_CALLS,
                                      METRIC_TIME,
                                      METRIC_MAIN_TIME,
                                      METRIC_SELF_TIME,
                                      profile_find_role(profile, ROLE_DEVICE_WAIT),
                                      profile_find_role(profile, ROLE_KERNEL_WAIT)};
    uint64_t *values = g_new0(uint64_t, (size_t)VALUES * profile->node_count);
    for (size_t i = 0; i < VALUES; i++) {
        uint64_t *by_node = values + i * profile->node_count;
        panel_read_values(inquiry, &member->rank, metrics[i], by_node);
        for (uint32_t node = 0; i >= DEVICE_WAIT && node < profile->node_count; node++) {
            uint32_t parent = profile->nodes[node].parent;
            if (parent != NONE && profile->nodes[node].kind == NODE_CALL)
                by_node[parent] -= MIN(by_node[node], by_node[parent]);
        }
    }
    return values;
}

/* Only the main thread's calls hold up the run. */
static struct call_times times_on_main(const struct profile *profile, const uint64_t *values,
                                       uint32_t node)
{
    double value[VALUES];
    for (size_t i = 0; i < VALUES; i++)
        value[i] = (double)values[i * profile->node_count + node];
    double share = value[MAIN_TIME] / fmax(value[TIME], 1);
    return (struct call_times){profile->nodes[node].classes,
                               share * value[CALLS],
                               share * value[SELF_TIME],
                               share * fmin(value[DEVICE_WAIT], value[SELF_TIME]),
                               share * fmin(value[KERNEL_WAIT], value[SELF_TIME]),
                               (double)profile_visits(profile, node).max};
}

struct call_sums {
    double time, device_wait, copying, polls;
    double blocked_empty; /* in calls that block, while none of the rank's work ran */
};

static struct call_sums add_calls(struct gpu_load *load, struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    g_autofree uint64_t *values = read_values(inquiry, load->member);
    struct call_sums sums = {0};
    for (uint32_t node = 0; node < profile->node_count; node++) {
        if (profile->nodes[node].kind != NODE_CALL)
            continue;
        struct call_times times = times_on_main(profile, values, node);
        for (enum call_loss loss = 0; loss < CALL_LOSSES; loss++)
            load->losses[loss] += loss_of(times, loss);
        load->kernel_wait += times.kernel_wait;
        if (is_own_synchronization(profile, &profile->nodes[node]))
            load->synchronizations += times.calls;
        sums.time += times.time;
        sums.device_wait += times.device_wait;
        sums.copying += fmax(times.device_wait - times.kernel_wait, 0);
        sums.polls += times.classes & CALL_POLL ? times.calls : 0;
        sums.blocked_empty += blocks(times.classes) ? fmax(times.time - times.device_wait, 0) : 0;
    }
    return sums;
}

/* Other ranks' work on the GPU is taken to fall where this rank waits for nothing of its own, and
 * the rest of it where this rank runs its code. So neither counts as a loss. */
static void measure(struct gpu_load *load, struct inquiry *inquiry)
{
    struct call_sums sums = add_calls(load, inquiry);
    double others = load->gpu->asked - load->use.busy;
    load->queued = fmin(others, sums.blocked_empty);
    load->hidden = fmax(load->busy - sums.device_wait, 0);
    load->exposed = fmax(load->work - sums.time - load->hidden - (others - load->queued), 0);
    load->kernel_wait += sums.polls >= LEAST_POLLS ? load->hidden : 0;
    double *copies = &load->losses[CALL_LOSS_COPIES], *latency = &load->losses[CALL_LOSS_LATENCY];
    double staging = *copies - sums.copying;
    double kept = fmin((sums.blocked_empty - load->queued) / fmax(staging + *latency, 1), 1);
    *copies = sums.copying + kept * staging;
    *latency *= kept;
}

static void seat_users(GArray *loads, const struct inquiry *inquiry, const struct gpu *gpu)
{
    for (unsigned i = 0; i < gpu->users->len; i++) {
        const struct gpu_user *user = gpu_user(gpu, i);
        const struct panelist *member = panel_find(inquiry->panel, user->rank);
        if (!member)
            continue;
        struct gpu_load *load =
            &g_array_index(loads, struct gpu_load, member - inquiry->panel->members);
        load->busy = fmin(load->busy + user->busy, inquiry->run);
        if (user->busy > load->use.busy) {
            load->gpu = gpu;
            load->use = *user;
        }
    }
}

static bool can_be_judged(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    bool is_in_use = gpus_are_in_use(inquiry->gpus, inquiry->run);
    double kept = 0;
    for (uint32_t node = 0; is_in_use && node < profile->node_count; node++)
        if (kind_is(profile->nodes[node].kind, KIND_OWN_CLOCK))
            kept += (double)profile_spread(profile, METRIC_CALLS, node).sum;
    return inquiry->panel && is_in_use && (double)inquiry->gpus->dropped <= most_dropped * kept;
}

void gpu_loads_read(struct inquiry *inquiry)
{
    GArray *loads = inquiry->gpu_loads;
    if (inquiry->status || !can_be_judged(inquiry))
        return;
    g_array_set_size(loads, inquiry->panel->count);
    for (unsigned i = 0; i < inquiry->gpus->all->len; i++)
        if (gpu_is_in_use(gpus_at(inquiry->gpus, i), inquiry->run))
            seat_users(loads, inquiry, gpus_at(inquiry->gpus, i));
    for (unsigned i = 0; i < loads->len; i++) {
        struct gpu_load *load = &g_array_index(loads, struct gpu_load, i);
        load->member = &inquiry->panel->members[i];
        load->work = load->member->work;
        if (load->gpu)
            measure(load, inquiry);
        inquiry->queueing += load->member->weight * load->queued / inquiry->profile->rank_count;
    }
}

struct gpu_load gpu_load_of(const struct inquiry *inquiry, int32_t rank)
{
    const struct panelist *member =
        inquiry->gpu_loads->len ? panel_find(inquiry->panel, rank) : NULL;
    return member ? *gpu_load_at(inquiry, (unsigned)(member - inquiry->panel->members))
                  : (struct gpu_load){0};
}

double gpu_loads_gain(const struct inquiry *inquiry)
{
    double before = 0, after = 0;
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        const struct gpu_load *load = gpu_load_at(inquiry, i);
        before = fmax(before, load->work);
        after = fmax(after, load->work - load->loss);
    }
    return before - after;
}

const struct gpu_load *gpu_loads_worst(const struct inquiry *inquiry)
{
    struct leader worst = {0};
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++)
        leader_add(&worst, i, gpu_load_at(inquiry, i)->loss);
    return gpu_load_at(inquiry, worst.index);
}

bool gpu_loads_report(struct inquiry *inquiry, struct finding finding)
{
    const struct gpus *gpus = inquiry->gpus;
    if (gpus->dropped || inquiry_doubts(finding.gain, gpus->error)) {
        g_autofree char *text = finding.text;
        finding.text = g_strconcat(
            text, " Some of the GPU's records were lost or late, so it may be busier.", NULL);
        finding.uncertain = true;
    }
    if (finding.gain <= gpus->error)
        finding.gain = 0;
    if (!inquiry_add(inquiry, finding))
        return false;
    double sum = 0, ranks = 0;
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        struct gpu_load *load = gpu_load_at(inquiry, i);
        load->work -= load->loss;
        sum += load->member->weight * load->loss;
        ranks += load->member->weight;
    }
    inquiry->uneven_gpu_gain += fmax(finding.gain - sum / ranks, 0);
    return true;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
