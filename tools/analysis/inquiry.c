#include "tools/analysis/inquiry.h"

#include "io/text/labels.h"
#include "io/text/safe.h"
#include "tools/analysis/tree.h"

#include <string.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

enum { WIDEST_LABEL = 90 };
enum { LEAST_POLLS = 10000, POLLS_PER_MESSAGE = 10 }; /* at one site, per rank */

static const double longest_spin_gap = 2e3; /* between two polls */
static const double nearly_all = 0.95;

void finding_clear(struct finding *finding)
{
    g_free(finding->where);
    g_free(finding->text);
    g_free(finding->evidence);
    g_free(finding->place.passage.text);
}

/* No fix on the host makes the run shorter than the GPUs' work. The busiest of all would be no safe
 * bound, since a kernel that communicates spins while it waits for a late rank. */
static double least_run(const struct inquiry *inquiry, int32_t rank)
{
    double own = 0, sum = 0, count = 0;
    for (unsigned i = 0; i < inquiry->gpus->all->len; i++) {
        const struct gpu *gpu = gpus_at(inquiry->gpus, i);
        if (!gpu_is_in_use(gpu, inquiry->run))
            continue;
        for (unsigned k = 0; k < gpu->users->len; k++)
            own = gpu_user(gpu, k)->rank == rank ? MAX(own, gpu->busy.least) : own;
        sum += gpu->busy.least;
        count++;
    }
    return MIN(own, sum / MAX(count, 1));
}

bool inquiry_add(struct inquiry *inquiry, struct finding finding)
{
    if (!finding.kind)
        finding.kind = inquiry->kind;
    if (finding.kind->is_of_turns)
        finding.gain -= MAX(inquiry->queueing, inquiry->sharing_gain);
    if (!finding.kind->changes_gpu_work && inquiry->gpus->used)
        finding.gain = MIN(finding.gain, inquiry->run - least_run(inquiry, finding.rank));
    if (finding.gain < inquiry->least_gain && !finding.kind->has_no_gain) {
        finding_clear(&finding);
        return false;
    }
    for (unsigned i = 0; i < inquiry->findings->len; i++) {
        struct finding *old = &g_array_index(inquiry->findings, struct finding, i);
        if (old->kind != finding.kind || strcmp(old->where, finding.where) != 0)
            continue;
        if (old->gain >= finding.gain) {
            finding_clear(&finding);
        } else {
            finding_clear(old);
            *old = finding;
        }
        return true;
    }
    g_array_append_val(inquiry->findings, finding);
    return true;
}

double inquiry_mean_total(const struct inquiry *inquiry, enum total total)
{
    return spread_mean(inquiry->profile->totals[total], inquiry->profile->rank_count);
}

double inquiry_site_sum(const struct inquiry *inquiry, uint32_t metric, uint32_t site)
{
    return (double)profile_spread(inquiry->sites.profile, metric, site).sum;
}

double inquiry_site_mean(const struct inquiry *inquiry, uint32_t metric, uint32_t site)
{
    return spread_mean(profile_spread(inquiry->sites.profile, metric, site),
                       inquiry->profile->rank_count);
}

double inquiry_role_sum(const struct inquiry *inquiry, enum metric_role role, uint32_t site)
{
    return (double)profile_role_spread(inquiry->sites.profile, role, site).sum;
}

bool inquiry_is_main_call(const struct inquiry *inquiry, uint32_t node)
{
    const struct profile *profile = inquiry->profile;
    return inquiry->sites.group_of[node] != NONE && !node_starts_mpi(&profile->nodes[node]) &&
           profile_spread(profile, METRIC_MAIN_TIME, node).sum >=
               profile_spread(profile, METRIC_TIME, node).sum / 2;
}

double count_messages(const struct node *node, int classes)
{
    double count = 0;
    for (int size = 0; node->sizes && size < classes; size++)
        count += (double)node->sizes[size];
    return count;
}

char *inquiry_label(const struct inquiry *inquiry, const struct node *node)
{
    g_autoptr(GString) label = g_string_new(NULL);
    uint32_t set = inquiry->callers.set_of[node - inquiry->profile->nodes];
    if (set == NONE)
        label_group(label, inquiry->profile, node);
    else
        callers_label(label, &inquiry->callers, set);
    return text_shorten(label->str, WIDEST_LABEL);
}

char *inquiry_site_label(const struct inquiry *inquiry, uint32_t site, uint32_t metric)
{
    const struct profile *profile = inquiry->profile;
    const struct callers *callers = &inquiry->callers;
    g_autofree double *sums = g_new0(double, callers->sets->len);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        size_t call = (size_t)(call_of(profile, &profile->nodes[i]) - profile->nodes);
        if (callers_count(callers, i) &&
            (inquiry->sites.group_of[i] == site || inquiry->sites.group_of[call] == site))
            sums[callers->set_of[i]] += 1 + (double)profile_spread(profile, metric, i).sum;
    }
    struct leader sets = {0};
    for (uint32_t set = 0; set < callers->sets->len; set++)
        leader_add(&sets, set, sums[set]);
    g_autofree char *label =
        inquiry_label(inquiry, &profile->nodes[callers_set(callers, sets.index)->node]);
    return g_strconcat(label, sets.largest < nearly_all * sets.sum ? " and elsewhere" : "", NULL);
}

const struct node *inquiry_site_node(const struct inquiry *inquiry, uint32_t site, uint32_t metric)
{
    const struct node *node = NULL;
    uint128 most = 0;
    for (uint32_t i = 0; i < inquiry->profile->node_count; i++) {
        uint128 sum = profile_spread(inquiry->profile, metric, i).sum;
        if (inquiry->sites.group_of[i] == site && sum >= most) {
            node = &inquiry->profile->nodes[i];
            most = sum;
        }
    }
    return node;
}

bool inquiry_site_spins(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = inquiry_site(inquiry, site);
    double calls = inquiry_site_sum(inquiry, METRIC_CALLS, site);
    return calls >= (double)LEAST_POLLS * node->ranks_present && (node->classes & CALL_POLL) &&
           calls >= POLLS_PER_MESSAGE * count_messages(node, SIZE_CLASSES) &&
           inquiry_site_sum(inquiry, METRIC_TIME_BEFORE, site) <= longest_spin_gap * calls;
}

struct finding inquiry_site_finding(const struct inquiry *inquiry, uint32_t site, uint32_t metric)
{
    return (struct finding){.rank =
                                profile_spread(inquiry->sites.profile, METRIC_TIME, site).max_rank,
                            .where = inquiry_site_label(inquiry, site, metric),
                            .node = inquiry_site_node(inquiry, site, metric)};
}

void leader_add(struct leader *leader, uint32_t index, double part)
{
    leader->sum += part;
    if (part > leader->largest) {
        leader->largest = part;
        leader->index = index;
    }
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
