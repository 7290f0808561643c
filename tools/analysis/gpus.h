/* The GPUs that a job could see. One that ranks share is one GPU. Times are nanoseconds. */
#pragma once

#include "io/profile_file.h"

#include <glib.h>

/* What a GPU did for one rank. */
struct gpu_user {
    int32_t rank;
    double busy, kernels;
};

/* Ranks do not know when the others' work ran, so a shared GPU's times are known only this far. */
struct bounds {
    double least, most;
};

/* Its text holds the driver's bytes, and is never freed. */
struct gpu {
    const char *host, *runtime, *name, *identity;
    int32_t index; /* as its first user numbers it, or else the first rank that sees it */
    GArray *users; /* of struct gpu_user, ascending */
    struct bounds busy, kernels, copies;
    double asked; /* the sum of its users' busy times, which may be longer than the run */
    double span;  /* the longest of theirs */
};

struct gpus {
    GArray *all;      /* of struct gpu, by the first rank that sees each */
    uint32_t used;    /* how many have users */
    uint64_t dropped; /* records of work that were lost */
    double error;     /* the most by which one rank's times are off */
};

/* Whether any work on a device was recorded. */
bool profile_has_device_work(const struct profile *profile);

/* Reads the devices of every rank, but of none if the profile has no such work. Leaves out unused
 * ones with no identity, which cannot be counted. `gpus` must be cleared, on failure too. */
enum status gpus_read(struct gpus *gpus, struct profile_file *file);

/* The same for one rank, which has RANK_DEVICES. */
void gpus_of_rank(struct gpus *gpus, const struct rank *rank);

void gpus_clear(struct gpus *gpus);

static inline const struct gpu *gpus_at(const struct gpus *gpus, unsigned index)
{
    return &g_array_index(gpus->all, struct gpu, index);
}

static inline const struct gpu_user *gpu_user(const struct gpu *gpu, unsigned index)
{
    return &g_array_index(gpu->users, struct gpu_user, index);
}

/* Whether the job does more than touch it, as a rank does that only starts its runtime. */
static inline bool gpu_is_in_use(const struct gpu *gpu, double run)
{
    return gpu->asked >= 0.01 * run;
}

bool gpus_are_in_use(const struct gpus *gpus, double run); /* any of them */

/* A program that uses its GPU for one short phase may have no more to give it. */
static inline bool gpu_is_relied_on(const struct gpu *gpu, double run)
{
    return gpu_is_in_use(gpu, run) && (gpu->asked >= 0.1 * run || gpu->span >= 0.5 * run);
}

/* Appends "rank 3" or "ranks 0-1". */
void label_gpu_users(GString *label, const struct gpu *gpu);
