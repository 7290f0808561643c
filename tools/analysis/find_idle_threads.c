/* OpenMP threads that have nothing to do outside parallel regions. */
#include "io/text/units.h"
#include "tools/analysis/gpu_loads.h"
#include "tools/analysis/thread_loads.h"

#include <math.h>

/* What a rank does alone beyond this one's is the ranks' imbalance, and has its own finding. */
static const struct thread_load *least_idle(const GArray *loads)
{
    const struct thread_load *least = NULL;
    for (unsigned i = 0; i < loads->len; i++) {
        const struct thread_load *load = &g_array_index(loads, struct thread_load, i);
        if (load->threads > 1 && (!least || load->losses[LOSS_IDLE] < least->losses[LOSS_IDLE]))
            least = load;
    }
    return least;
}

static void name_place(struct finding *finding, const struct inquiry *inquiry, uint32_t node)
{
    if (node == NONE) {
        finding->where = g_strdup("the code after the last parallel region");
        return;
    }
    finding->node = &inquiry->profile->nodes[node];
    g_autofree char *label = inquiry_label(inquiry, finding->node);
    finding->where = g_strconcat("the code before ", label, NULL);
}

static void find_idle_threads(struct inquiry *inquiry)
{
    struct thread_efficiency job = thread_efficiency_of(inquiry->profile, inquiry->thread_loads);
    const struct thread_load *load = least_idle(inquiry->thread_loads);
    if (!job.is_known || !load)
        return;
    /* More threads do not shorten a wait for a file, or one that another finding names. */
    double stalled = fmax(inquiry->stalled, inquiry->outside.least_file_blocked);
    /* Nor does it help to shorten what runs while a GPU works. */
    stalled += gpu_load_of(inquiry, load->rank).hidden;
    double shareable = load->losses[LOSS_IDLE] - stalled * (1 - 1 / load->threads);
    struct finding finding = {
        .rank = load->rank,
        .gain = MIN(thread_loads_gain(inquiry->thread_loads, LOSS_IDLE), shareable)};
    if (finding.gain < least_thread_loss * inquiry->run)
        return;
    name_place(&finding, inquiry, load->after_most_serial);
    finding.text = g_strdup_printf(
        "For %s per rank, outside MPI and parallel regions, one of %.3g OpenMP threads works and "
        "the rest idle. The largest part is %s. Share that work among the threads, or run more "
        "ranks with fewer threads each.",
        units_time(job.serial).text, job.threads, finding.where);
    finding.evidence = g_strdup("threads --sort serial");
    inquiry_add(inquiry, finding);
}

const struct finding_kind idle_threads_kind = {.name = "idle_threads",
                                               .title = "Idle threads",
                                               .find = find_idle_threads,
                                               .needs = NEED_OPENMP,
                                               .compares_ranks = true,
                                               .is_bound = true};
