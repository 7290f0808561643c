#include "libpmpi/job/job_energy.h"

#include "core/compiler.h"
#include "core/hash.h"
#include "core/record/energy.h"

#include <stdlib.h>
#include <unistd.h>

struct reading {
    uint64_t host, source, microjoules;
};

/* Taken at the start, when rank 0 can still tell the others that there is no room. */
static struct reading *readings;

bool job_energy_plan(const struct job *job, const char *meter)
{
    readings = energy_start(meter) ? calloc((size_t)job->size, sizeof *readings) : NULL;
    return readings != NULL;
}

/* By host, and there the largest first. So a rank without a figure leads its host. */
static int compare_readings(const void *a, const void *b)
{
    const struct reading *left = a, *right = b;
    if (left->host != right->host)
        return COMPARE(left->host, right->host);
    return COMPARE(right->microjoules, left->microjoules);
}

static uint64_t sum_over_hosts(size_t count)
{
    qsort(readings, count, sizeof *readings, compare_readings);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (readings[i].microjoules == NO_ENERGY || readings[i].source != readings[0].source)
            return NO_ENERGY;
        if (i == 0 || readings[i].host != readings[i - 1].host)
            sum += readings[i].microjoules;
    }
    return sum;
}

static void record(struct profile *profile, uint64_t microjoules)
{
    struct fact joules = {.scope = FACT_RUN, .key = "energy_joules", .type = FACT_REAL};
    joules.number.real = (double)microjoules / 1e6;
    struct fact source = {.scope = FACT_RUN, .key = "energy_source", .text = energy_source()};
    if (profile_set_fact(profile, &source) == STATUS_OK)
        profile_set_fact(profile, &joules);
}

void job_energy_finish(const struct job *job, struct profile *profile, uint64_t microjoules)
{
    char host[HOST_SIZE] = "";
    gethostname(host, sizeof host - 1);
    const char *source = energy_source();
    struct reading own = {hash_text(host), hash_text(source), microjoules};
    int result =
        pmpi.Gather(&own, sizeof own, MPI_BYTE, readings, sizeof own, MPI_BYTE, 0, job->comm);
    if (job->rank == 0 && result == MPI_SUCCESS && profile) {
        uint64_t sum = sum_over_hosts((size_t)job->size);
        if (sum != NO_ENERGY)
            record(profile, sum);
    }
    free(readings);
    readings = NULL;
}
