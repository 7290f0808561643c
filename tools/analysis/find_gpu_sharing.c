/* Ranks that take turns on one GPU, while their host has another that the job leaves idle. */
#include "io/text/units.h"
#include "tools/analysis/gpu_loads.h"

#include <math.h>

static const double least_share = 0.05;      /* of the run */
static const double least_user_share = 0.05; /* of the heaviest user's time, to count as one */

/* The GPUs of one model on one host. One of another model may be there for the display. */
struct rack {
    unsigned gpus, idle, ranks;
};

static unsigned count_users(const struct gpu *gpu)
{
    unsigned count = 0;
    for (unsigned i = 0; i < gpu->users->len; i++)
        count += gpu_user(gpu, i)->busy >= least_user_share * gpu->busy.least;
    return count;
}

static struct rack rack_of(const struct inquiry *inquiry, const struct gpu *own)
{
    struct rack rack = {0};
    for (unsigned i = 0; i < inquiry->gpus->all->len; i++) {
        const struct gpu *gpu = gpus_at(inquiry->gpus, i);
        if (gpu->host != own->host || gpu->name != own->name || !*gpu->identity)
            continue;
        bool is_in_use = gpu_is_in_use(gpu, inquiry->run);
        rack.gpus++;
        rack.idle += !is_in_use;
        rack.ranks += is_in_use ? count_users(gpu) : 0;
    }
    return rack;
}

/* The part of a GPU's other users that each would be rid of, were they spread over the rack. */
static double share_relieved(const struct inquiry *inquiry, const struct gpu *gpu)
{
    double users = count_users(gpu);
    struct rack rack = users > 1 ? rack_of(inquiry, gpu) : (struct rack){0};
    return rack.idle ? fmax(users - ceil((double)rack.ranks / rack.gpus), 0) / (users - 1) : 0;
}

static double queued_on(const struct inquiry *inquiry, const struct gpu *gpu)
{
    double queued = 0;
    for (unsigned i = 0; i < gpu->users->len; i++) {
        struct gpu_load load = gpu_load_of(inquiry, gpu_user(gpu, i)->rank);
        queued += load.gpu == gpu ? load.queued : 0;
    }
    return queued;
}

/* A GPU that switches between the ranks' kernels makes each seem to run all the while. Below the
 * whole run, that cannot be told from ranks that use it at different times, and lose nothing. */
static double stretched(const struct gpu_load *load, double run)
{
    const struct gpu *gpu = load->gpu;
    return gpu->asked > run
               ? fmin(load->use.busy * (1 - load->use.busy / gpu->asked), load->kernel_wait)
               : 0;
}

/* A rank also waits in MPI for those that came after it in the queue. So the run gains what all of
 * a GPU's users queue for, as far as that is the others' work. */
static double measure_gain(struct inquiry *inquiry)
{
    double before = 0, after = 0;
    for (unsigned i = 0; i < inquiry->gpu_loads->len; i++) {
        struct gpu_load *load = gpu_load_at(inquiry, i);
        double share = load->gpu ? share_relieved(inquiry, load->gpu) : 0, delay = 0;
        load->loss = 0;
        if (load->gpu && share > 0) {
            double slowed = stretched(load, inquiry->run);
            double others = load->gpu->asked - load->use.busy;
            load->loss = share * fmax(load->queued, slowed);
            delay = share * fmax(fmin(queued_on(inquiry, load->gpu), others), slowed);
        }
        after = fmax(after, load->work - load->loss);
        before = fmax(before, fmin(load->work - load->loss + delay, inquiry->run));
    }
    return before - after;
}

static const char *advice(const struct gpu *gpu)
{
    if (strcmp(gpu->runtime, "CUDA") == 0)
        return "Have each rank call cudaSetDevice(its rank on the host % the number of GPUs), or "
               "start each with its own CUDA_VISIBLE_DEVICES.";
    if (strcmp(gpu->runtime, "OpenMP") == 0)
        return "Have each rank call omp_set_default_device(its rank on the host % the number of "
               "GPUs), or start each with its own OMP_DEFAULT_DEVICE.";
    return "Have each rank choose its GPU by its rank on the host.";
}

static void find_shared_gpus(struct inquiry *inquiry)
{
    double gain = measure_gain(inquiry);
    if (gain < least_share * inquiry->run)
        return;
    const struct gpu_load *worst = gpu_loads_worst(inquiry);
    const struct gpu *gpu = worst->gpu;
    bool is_unsure = queued_on(inquiry, gpu) < gain / 2;
    g_autoptr(GString) text = g_string_new(NULL);
    label_gpu_users(text, gpu);
    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append_printf(text, " share GPU %d of %s, while the job leaves %s there idle. %s",
                           gpu->index, gpu->host,
                           units_counted(rack_of(inquiry, gpu).idle, "GPU").text, advice(gpu));
    if (is_unsure)
        g_string_append(text, " Kernels that are too small to fill a GPU may gain little.");
    if (gpu_loads_report(inquiry, (struct finding){.rank = worst->member->rank.id,
                                                   .gain = gain,
                                                   .uncertain = is_unsure,
                                                   .where = g_strdup(gpu->host),
                                                   .text = g_strdup(text->str),
                                                   .evidence = g_strdup("devices")}))
        inquiry->sharing_gain = gain;
}

const struct finding_kind gpu_sharing_kind = {.name = "gpu_sharing",
                                              .title = "Ranks share a GPU",
                                              .sought = "shared GPUs",
                                              .find = find_shared_gpus,
                                              .needs = NEED_GPU | NEED_RANKS,
                                              .compares_ranks = true,
                                              .is_bound = true,
                                              .changes_gpu_work = true};
