#include "libpmpi/job/pinning.h"

#include "core/record/placement.h"
#include "core/record/recorder.h"
#include "io/spool/process.h"
#include "libpmpi/job/launch.h"

#include <stdio.h>
#include <stdlib.h>

/* One launcher often runs inside another's allocation, so the innermost come first. */
static const struct sign {
    enum launcher_kind launcher;
    const char *variables[2]; /* it sets these for each rank */
    const char *if_bound;     /* and this one if it binds the rank; null if it does not tell */
} signs[] = {
    {LAUNCHER_OPEN_MPI,
     {"OMPI_COMM_WORLD_RANK", "OMPI_MCA_orte_local_daemon_uri"},
     "OMPI_MCA_orte_bound_at_launch"},
    {LAUNCHER_OPEN_MPI, {"OMPI_COMM_WORLD_RANK"}, NULL},
    {LAUNCHER_INTEL, {"MPI_LOCALNRANKS", "I_MPI_HYDRA_TOPOLIB"}, NULL},
    {LAUNCHER_HYDRA, {"MPI_LOCALNRANKS"}, "HYDRA_USER_PROVIDED_BINDING"},
    {LAUNCHER_FLUX, {"FLUX_TASK_RANK"}, NULL},
    {LAUNCHER_PALS, {"PALS_RANKID"}, NULL},
    {LAUNCHER_SLURM, {"SLURM_STEP_NUM_TASKS"}, NULL},
};

static const char *const commands[] = {"taskset", "numactl", "hwloc-bind", "likwid-pin"};
static const char *const openmp_variables[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                               "KMP_AFFINITY"};

static const struct sign *find_sign(void)
{
    for (const struct sign *sign = signs; sign < signs + COUNT_OF(signs); sign++)
        if (getenv(sign->variables[0]) && (!sign->variables[1] || getenv(sign->variables[1])))
            return sign;
    return NULL;
}

static const char *command_among_arguments(int pid)
{
    char words[4096];
    size_t size = process_read(pid, "cmdline", words, sizeof words);
    for (const char *word = words; word < words + size; word += strlen(word) + 1)
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            if (strcmp(basename(word), commands[i]) == 0)
                return commands[i];
    return NULL;
}

/* Such a command becomes the program, and so shows only among the launcher's arguments. Hydra's
 * ranks are children of a proxy. */
static void record_command(enum launcher_kind launcher, int pid)
{
    struct process proxy;
    if ((launcher == LAUNCHER_HYDRA || launcher == LAUNCHER_INTEL) && process_find(pid, &proxy))
        pid = proxy.parent;
    const char *command = command_among_arguments(pid);
    if (command)
        recorder_note(FACT_BINDING_COMMAND, command);
}

static void record_openmp(void)
{
    char text[512];
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(openmp_variables); i++) {
        const char *value = getenv(openmp_variables[i]);
        if (value && *value)
            length += (size_t)snprintf(text + length, sizeof text - length, "%s%s=%.100s",
                                       length ? " " : "", openmp_variables[i], value);
    }
    if (length)
        recorder_note(FACT_OPENMP_BINDING, text);
}

void pinning_record(void)
{
    int parent = launch_find().parent;
    placement_note_launcher(parent);
    record_openmp();
    const struct sign *sign = find_sign();
    if (!sign)
        return;
    recorder_note(FACT_LAUNCHER, launcher_words[sign->launcher]);
    if (sign->if_bound)
        recorder_note(FACT_LAUNCHER_BINDS, getenv(sign->if_bound) ? "yes" : "no");
    record_command(sign->launcher, parent);
}
