#include "libpmpi/job/batch.h"

#include "core/record/recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ID_SIZE = 256 };

/* Flux comes last: it often runs inside another system's job, and that is the one on the bill. */
static const struct system {
    const char *name, *job;
    const char *index; /* where all jobs of an array have the same id */
    const char *array;
} systems[] = {
    {"Slurm", "SLURM_JOB_ID", NULL, "SLURM_ARRAY_JOB_ID"},
    {"PBS", "PBS_JOBID", NULL, "PBS_ARRAY_ID"},
    {"LSF", "LSB_JOBID", "LSB_JOBINDEX", NULL},
    {"Flux", "FLUX_ENCLOSING_ID", NULL, NULL},
    {"Flux", "FLUX_JOB_ID", NULL, NULL},
};

static const char *value_of(const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;
    return value && *value ? value : NULL;
}

static void record_job(const struct system *system, const char *job)
{
    const char *index = value_of(system->index);
    bool indexed = index && strcmp(index, "0") != 0;
    char id[ID_SIZE];
    snprintf(id, sizeof id, indexed ? "%s[%s]" : "%s", job, index);
    recorder_note("batch_system", system->name);
    recorder_note("batch_job", id);
    const char *array = indexed ? job : value_of(system->array);
    if (array)
        recorder_note("batch_array", array);
}

void batch_record(void)
{
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        const char *job = value_of(systems[i].job);
        if (job) {
            record_job(&systems[i], job);
            return;
        }
    }
}
