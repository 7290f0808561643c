#include "tools/analysis/findings.h"

#include "io/gaps.h"
#include "io/text/safe.h"
#include "tools/analysis/casting.h"
#include "tools/analysis/checks.h"
#include "tools/analysis/gpu_loads.h"
#include "tools/analysis/histories.h"
#include "tools/analysis/locating.h"
#include "tools/analysis/pieces.h"

#include <math.h>

/* In the order in which they are looked for: each leaves out what those before it explain. */
#define FINDING_KINDS(KIND)     \
    KIND(binding_kind)          \
    KIND(shared_cores_kind)     \
    KIND(memory_growth_kind)    \
    KIND(blocked_kind)          \
    KIND(slowdown_kind)         \
    KIND(gpu_sharing_kind)      \
    KIND(gpu_copies_kind)       \
    KIND(gpu_sync_kind)         \
    KIND(gpu_imbalance_kind)    \
    KIND(slow_host_kind)        \
    KIND(dependency_kind)       \
    KIND(imbalance_kind)        \
    KIND(moving_imbalance_kind) \
    KIND(role_imbalance_kind)   \
    KIND(polling_kind)          \
    KIND(small_messages_kind)   \
    KIND(file_io_kind)          \
    KIND(communication_kind)    \
    KIND(thread_imbalance_kind) \
    KIND(lock_contention_kind)  \
    KIND(idle_threads_kind)     \
    KIND(gpu_idle_kind)

#define DECLARE(kind) extern const struct finding_kind kind;
#define ADDRESS(kind) &(kind),
FINDING_KINDS(DECLARE)
static const struct finding_kind *const kinds[] = {FINDING_KINDS(ADDRESS)};

/* Below these, a gain is within the noise between two runs. */
static const double least_share = 0.03, least_gain = 20e6;

static const double most_path_error = 0.25;  /* of the run; past it, totals are the better guide */
static const double least_healthy = 0.8;     /* of the run, that the mean rank works */
static const double least_healthy_gpu = 0.5; /* and that the mean GPU is busy */

enum { MOST_RANKS_READ = 1024 };

char *finding_command(const struct finding *finding, const char *name)
{
    g_autofree char *quoted = text_quote(name);
    return g_strdup_printf("h5-report %s %s%s", finding->evidence, *name == '-' ? "-- " : "",
                           quoted);
}

/* Neighbours in rank are usually neighbours on a host, so these tell most about the busiest. */
static enum status read_ranks(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    uint32_t count = MIN(profile->rank_count, MOST_RANKS_READ);
    uint32_t busiest = (uint32_t)profile->totals[TOTAL_USEFUL].max_rank;
    uint32_t first = first_rank_around(profile, busiest, count);
    g_array_set_size(inquiry->ranks, count);
    inquiry->busiest = &g_array_index(inquiry->ranks, struct rank, MIN(busiest - first, count - 1));
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < count; i++)
        status = profile_file_read_rank(inquiry->file, first + i, 0,
                                        &g_array_index(inquiry->ranks, struct rank, i));
    return status;
}

static void compare_ranks(struct inquiry *inquiry)
{
    inquiry->panel = panel_read(inquiry);
    if (!inquiry->status)
        inquiry->roles = cast_roles(inquiry);
    if (!inquiry->status)
        inquiry->pieces = pieces_make(inquiry);
}

/* Whether some rank has much more time between its polls than a like one. It may only sleep. */
static bool polls_may_hide_waiting(const struct inquiry *inquiry)
{
    const struct panel *panel = inquiry->panel;
    for (uint32_t role = 0; role < inquiry->roles.count; role++) {
        double least = inquiry->run, most = 0;
        for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
            double gaps = panel_time_between_polls(inquiry, m);
            least = m->role == role ? MIN(least, gaps) : least;
            most = m->role == role ? MAX(most, gaps) : most;
        }
        if (most - least > (1 - least_healthy) * inquiry->run)
            return true;
    }
    return false;
}

static void apply_rules(struct inquiry *inquiry, bool ranks_compare)
{
    struct groups by_site = {0}, by_caller = {0};
    inquiry->callers = callers_sort(inquiry->profile);
    inquiry->status = groups_make(&by_site, inquiry->profile, GROUP_BY_SITE);
    if (!inquiry->status)
        inquiry->status = groups_of_callers(&by_caller, &inquiry->callers);
    inquiry->sites = by_caller;
    if (!inquiry->status)
        inquiry->status = read_ranks(inquiry);
    uint32_t waits = profile_find_role(inquiry->profile, ROLE_WAIT_TIME);
    inquiry->knows_waits = profile_measured(inquiry->profile, waits);
    inquiry->knows_path = inquiry->knows_waits && inquiry->job.has_path &&
                          (double)inquiry->job.path_error <= most_path_error * inquiry->run;
    if (!inquiry->status && ranks_compare)
        compare_ranks(inquiry);
    inquiry->polls_may_wait = !inquiry->status && ranks_compare && polls_may_hide_waiting(inquiry);
    inquiry->thread_loads = thread_loads_read(inquiry);
    gpu_loads_read(inquiry);
    for (size_t i = 0; !inquiry->status && i < COUNT_OF(kinds); i++) {
        inquiry->kind = kinds[i];
        inquiry->sites = kinds[i]->compares_ranks ? by_caller : by_site;
        if (ranks_compare || !kinds[i]->compares_ranks)
            kinds[i]->find(inquiry);
    }
    findings_locate(inquiry);
    inquiry->sites = (struct groups){0};
    groups_clear(&by_site);
    groups_clear(&by_caller);
    callers_clear(&inquiry->callers);
}

/* The sort is stable. */
static int by_importance(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if (a->kind->distorts != b->kind->distorts)
        return b->kind->distorts - a->kind->distorts;
    return a->kind->distorts ? 0 : COMPARE(b->gain, a->gain);
}

/* Why a run that loses much has no finding; or null if it does not lose much. */
static const char *explain_loss(const struct inquiry *inquiry)
{
    double work = 0, work_of_workers = 0, workers = 0;
    for (uint32_t i = 0; i < inquiry->roles.count; i++) {
        const struct rank_role *role = &inquiry->roles.roles[i];
        work += role->work * role->size;
        work_of_workers += role->is_idle ? 0 : role->work * role->size;
        workers += role->is_idle ? 0 : role->size;
    }
    if (work >= least_healthy * inquiry->run * inquiry->profile->rank_count)
        return NULL;
    if (work_of_workers >= least_healthy * inquiry->run * workers)
        return "No findings: the working ranks are balanced. The efficiencies are low because "
               "another role does next to no work.";
    return "No findings, but the ranks lose much of the run, and no single cause is large and "
           "certain enough to name.";
}

/* The mean of one bound on the busy share of the GPUs in use; NaN if there are none. */
static double mean_gpu_share(const struct inquiry *inquiry, bool at_most)
{
    double sum = 0, count = 0;
    for (unsigned i = 0; i < inquiry->gpus->all->len; i++) {
        const struct gpu *gpu = gpus_at(inquiry->gpus, i);
        if (gpu_is_relied_on(gpu, inquiry->run)) {
            sum += at_most ? gpu->busy.most : gpu->kernels.least;
            count++;
        }
    }
    return count > 0 ? sum / count / inquiry->run : NAN;
}

/* Why a run whose ranks could be compared is not healthy, though it has no finding; or null. */
static const char *explain_doubt(const struct analysis *analysis, const struct inquiry *inquiry)
{
    /* What the host does while its GPU works costs nothing. */
    if (mean_gpu_share(inquiry, false) >= least_healthy)
        return NULL;
    if (inquiry->polls_may_wait)
        return "No findings, but some ranks spend much more time between polls than others. That "
               "counts as work. If they only sleep there, they wait for the ranks that poll least.";
    if (analysis->thread_efficiency.is_known && analysis->thread_efficiency.whole < least_healthy)
        return "No findings, but the OpenMP threads lose much of the run, and no single cause is "
               "large enough to name. The view threads has the parts.";
    if (outside_idle(&inquiry->outside) > (1 - least_healthy) * inquiry->run)
        return "No findings, but the ranks were blocked for much of the run, which the "
               "efficiencies count as work.";
    if (mean_gpu_share(inquiry, true) < least_healthy_gpu)
        return "No findings, but the GPUs have no recorded work for much of the run, and no single "
               "cause could be named. The view devices has the parts.";
    return explain_loss(inquiry);
}

static void conclude(struct analysis *analysis, const struct inquiry *inquiry)
{
    for (size_t i = 1; i < analysis->count; i++)
        analysis->findings[i].unreliable = analysis->findings[0].kind->distorts &&
                                           !analysis->findings[i].kind->distorts &&
                                           !analysis->findings[i].kind->has_no_gain;
    if (analysis->count)
        return;
    if (profile_is_imported(inquiry->profile))
        analysis->verdict =
            "No findings were looked for: their rules need what a .cali file does not hold.";
    else if (inquiry->run < SHORTEST_RUN)
        analysis->verdict = "No findings: a run of under 0.1 s is too short to judge.";
    else if (analysis->efficiency.absent)
        analysis->verdict = "No findings, but the balance between ranks could not be judged.";
    else
        analysis->verdict = explain_doubt(analysis, inquiry);
    analysis->healthy = !analysis->verdict;
    if (analysis->healthy)
        analysis->verdict = "This run looks healthy: no fix stands out.";
}

static bool has_kind(const struct analysis *analysis, const struct finding_kind *kind)
{
    for (size_t i = 0; i < analysis->count; i++)
        if (analysis->findings[i].kind == kind)
            return true;
    return false;
}

static enum status list_checks(struct analysis *analysis, const struct inquiry *inquiry)
{
    unsigned met = analysis->efficiency.absent ? 0 : NEED_EFFICIENCY;
    enum status status = STATUS_OK;
    met |= profile_is_imported(inquiry->profile) ? 0 : NEED_RECORDING;
    if (inquiry->run >= SHORTEST_RUN) {
        met |= NEED_LENGTH;
        status = checks_survey(inquiry, &met);
    }
    analysis->checks = g_new(struct check, COUNT_OF(kinds));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        unsigned needs = kinds[i]->needs | NEED_LENGTH | NEED_RECORDING;
        if (kinds[i]->compares_ranks)
            needs |= NEED_EFFICIENCY | (needs & (NEED_OPENMP | NEED_GPU) ? 0 : NEED_RANKS);
        analysis->checks[analysis->check_count++] =
            (struct check){kinds[i], has_kind(analysis, kinds[i]) ? NULL : checks_lack(needs, met)};
    }
    return status;
}

enum status analysis_make(struct analysis *analysis, struct profile_file *file)
{
    const struct profile *profile = profile_file_profile(file);
    double run = (double)profile->totals[TOTAL_RUN].max;
    struct inquiry inquiry = {.file = file,
                              .profile = profile,
                              .ranks = g_array_new(FALSE, TRUE, sizeof(struct rank)),
                              .findings = g_array_new(FALSE, FALSE, sizeof(struct finding)),
                              .stalled_calls = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                              .gpus = &analysis->gpus,
                              .gpu_loads = g_array_new(FALSE, TRUE, sizeof(struct gpu_load)),
                              .run = run,
                              .least_gain = MAX(least_share * run, least_gain)};
    inquiry.status = job_waits_read(file, &inquiry.job);
    if (!inquiry.status)
        inquiry.status = outside_read(file, &inquiry.outside);
    *analysis = (struct analysis){.efficiency = efficiency_of(profile, &inquiry.job),
                                  .outside = inquiry.outside};
    enum status status = gpus_read(&analysis->gpus, file);
    inquiry.status = inquiry.status ? inquiry.status : status;
    if (!inquiry.status && run >= SHORTEST_RUN && !profile_is_imported(profile))
        apply_rules(&inquiry, !analysis->efficiency.absent);
    else
        inquiry.thread_loads = thread_loads_read(&inquiry);
    analysis->thread_efficiency = thread_efficiency_of(profile, inquiry.thread_loads);
    g_array_unref(inquiry.thread_loads);
    g_array_sort(inquiry.findings, by_importance);
    analysis->count = inquiry.findings->len;
    analysis->findings = (struct finding *)(void *)g_array_free(inquiry.findings, FALSE);
    conclude(analysis, &inquiry);
    if (!inquiry.status)
        inquiry.status = list_checks(analysis, &inquiry);
    analysis->roles = inquiry.roles;
    pieces_destroy(inquiry.pieces);
    panel_destroy(inquiry.panel);
    g_array_unref(inquiry.ranks);
    g_array_unref(inquiry.gpu_loads);
    g_array_unref(inquiry.stalled_calls);
    return inquiry.status;
}

void analysis_clear(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->count; i++)
        finding_clear(&analysis->findings[i]);
    g_free(analysis->findings);
    g_free(analysis->checks);
    rank_roles_clear(&analysis->roles);
    gpus_clear(&analysis->gpus);
    *analysis = (struct analysis){0};
}
