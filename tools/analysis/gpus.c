#include "tools/analysis/gpus.h"

#include "io/text/labels.h"

#include <math.h>

bool profile_has_device_work(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (kind_is(profile->nodes[i].kind, KIND_OWN_CLOCK) && profile->nodes[i].ranks_present)
            return true;
    return false;
}

static void clear_gpu(void *gpu)
{
    g_array_unref(((struct gpu *)gpu)->users);
}

static struct gpus no_gpus(void)
{
    struct gpus gpus = {.all = g_array_new(FALSE, FALSE, sizeof(struct gpu))};
    g_array_set_clear_func(gpus.all, clear_gpu);
    return gpus;
}

/* `ends` has, by host and identity, the index past each GPU. Null if the rank is the only one. */
static struct gpu *find_or_add(struct gpus *gpus, GHashTable *ends, const struct rank *rank,
                               const struct device *device)
{
    g_autofree char *key = g_strconcat(rank->host, "\n", device->identity, NULL);
    unsigned end = ends ? GPOINTER_TO_UINT(g_hash_table_lookup(ends, key)) : 0;
    if (!end) {
        struct gpu gpu = {.host = g_intern_string(rank->host),
                          .runtime = g_intern_string(device->runtime),
                          .name = g_intern_string(device->name),
                          .identity = g_intern_string(device->identity),
                          .index = device->index,
                          .users = g_array_new(FALSE, FALSE, sizeof(struct gpu_user))};
        end = g_array_append_val(gpus->all, gpu)->len;
        if (ends && *device->identity)
            g_hash_table_insert(ends, g_steal_pointer(&key), GUINT_TO_POINTER(end));
    }
    return &g_array_index(gpus->all, struct gpu, end - 1);
}

static void widen(struct bounds *bounds, uint64_t time, double run)
{
    bounds->least = fmin(fmax(bounds->least, (double)time), run);
    bounds->most = fmin(bounds->most + (double)time, run);
}

static void add_use(struct gpu *gpu, int32_t rank, const struct device *device, double run)
{
    unsigned count = gpu->users->len;
    if (!count)
        gpu->index = device->index;
    /* A rank may reach one GPU through two runtimes. */
    if (!count || gpu_user(gpu, count - 1)->rank != rank)
        count = g_array_append_vals(gpu->users, &(struct gpu_user){.rank = rank}, 1)->len;
    struct gpu_user *user = &g_array_index(gpu->users, struct gpu_user, count - 1);
    user->busy += (double)device->busy_time;
    user->kernels += (double)device->kernel_time;
    widen(&gpu->busy, device->busy_time, run);
    widen(&gpu->kernels, device->kernel_time, run);
    widen(&gpu->copies, device->copy_time, run);
    gpu->asked += (double)device->busy_time;
    gpu->span = fmax(gpu->span, (double)device->span);
}

static void add_rank(struct gpus *gpus, GHashTable *ends, const struct rank *rank, double run)
{
    double error = rank->device_loss_count ? (double)rank->device_loss->unmatched_time : 0;
    gpus->dropped += rank->device_loss_count ? rank->device_loss->dropped : 0;
    for (uint32_t i = 0; i < rank->device_count; i++) {
        const struct device *device = &rank->devices[i];
        error += (double)device->busy_error;
        if (!device->busy_time && !*device->identity)
            continue;
        struct gpu *gpu = find_or_add(gpus, ends, rank, device);
        gpus->used += device->busy_time && !gpu->users->len;
        if (device->busy_time)
            add_use(gpu, rank->id, device, run);
    }
    gpus->error = fmax(gpus->error, error);
}

enum status gpus_read(struct gpus *gpus, struct profile_file *file)
{
    const struct profile *profile = profile_file_profile(file);
    *gpus = no_gpus();
    if (!profile_has_device_work(profile))
        return STATUS_OK;
    g_autoptr(GHashTable) ends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct rank rank = {0};
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < profile->rank_count; i++) {
        status =
            profile_file_read_rank(file, i, 1 << TABLE_DEVICES | 1 << TABLE_DEVICE_LOSSES, &rank);
        if (!status)
            add_rank(gpus, ends, &rank, (double)profile->totals[TOTAL_RUN].max);
    }
    rank_clear(&rank);
    return status;
}

void gpus_of_rank(struct gpus *gpus, const struct rank *rank)
{
    *gpus = no_gpus();
    add_rank(gpus, NULL, rank, (double)rank->totals[TOTAL_RUN]);
}

void gpus_clear(struct gpus *gpus)
{
    if (gpus->all)
        g_array_unref(gpus->all);
    *gpus = (struct gpus){0};
}

bool gpus_are_in_use(const struct gpus *gpus, double run)
{
    for (unsigned i = 0; i < gpus->all->len; i++)
        if (gpu_is_in_use(gpus_at(gpus, i), run))
            return true;
    return false;
}

void label_gpu_users(GString *label, const struct gpu *gpu)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (unsigned i = 0; i < gpu->users->len; i++)
        g_array_append_vals(ranks, &gpu_user(gpu, i)->rank, 1);
    label_ranks(label, &g_array_index(ranks, int32_t, 0), ranks->len);
}
