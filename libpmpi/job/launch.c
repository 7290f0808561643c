#include "libpmpi/job/launch.h"

#include "core/clock.h"
#include "core/hash.h"
#include "core/live/format.h"
#include "io/spool/process.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 64 };

/* One launcher often runs inside another's allocation, so the innermost kinds come first. */
static const struct launcher {
    const char *rank, *size;
    const char *key[2];
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK", "PMI_SIZE", {NULL}}, /* Hydra's key is on its proxy's command line */
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return !text || end == text || *end || number < 0 || number > INT_MAX ? -1 : (int)number;
}

static bool is_in_use(const struct launcher *launcher)
{
    int rank = number_in(launcher->rank);
    return rank >= 0 && rank < number_in(launcher->size);
}

/* Whether /proc/PID/NAME holds `text`. */
static bool process_mentions(int pid, const char *name, const char *text)
{
    char path[64], *line = NULL;
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    size_t room = 0;
    for (ssize_t length; !found && (length = getline(&line, &room, file)) > 0;)
        found = memmem(line, (size_t)length, text, strlen(text));
    free(line);
    fclose(file);
    return found;
}

/* Climbs past the shells and other processes that belong to the same rank. */
static struct process find_first_process(const struct launcher *launcher, struct launch *launch)
{
    struct process first, parent;
    process_find(getpid(), &first);
    for (int i = 0; i < MOST_ANCESTORS && process_find(first.parent, &parent); i++) {
        if (!(launcher ? process_mentions(first.parent, "environ", launcher->rank)
                       : process_mentions(first.parent, "maps", "/libpmpiprof.so")))
            break;
        launch->has_recording_ancestor |= process_mentions(first.parent, "maps", LIVE_SUFFIX "\n");
        first = parent;
    }
    return first;
}

/* Rounded up, so that what the previous launch wrote at its very end is older. */
static uint64_t date_of_start(const struct process *process)
{
    uint64_t boot = clock_nanoseconds(CLOCK_REALTIME) - clock_nanoseconds(CLOCK_BOOTTIME);
    return boot +
           (process->mark.start + 1) * (NANOSECONDS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

static uint64_t add_text(uint64_t key, const char *text)
{
    return text ? hash_add(key, hash_text(text)) : key;
}

/* Hydra gives its ranks no id, but tells each host's proxy where mpiexec listens. 0 if `pid` is not
 * such a proxy. */
static uint64_t key_of_hydra(int pid)
{
    char words[4096];
    size_t size = process_read(pid, "cmdline", words, sizeof words);
    uint64_t key = 0;
    const char *previous = "";
    for (const char *word = words; word < words + size; previous = word, word += strlen(word) + 1)
        if (strcmp(previous, "--control-port") == 0 || (key && strcmp(previous, "--pgid") == 0))
            key = add_text(key, word);
    return key;
}

static uint64_t key_of_variables(void)
{
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const struct launcher *launcher = &launchers[i];
        if (is_in_use(launcher) && launcher->key[0] && getenv(launcher->key[0]))
            return add_text(add_text(0, getenv(launcher->key[0])),
                            launcher->key[1] ? getenv(launcher->key[1]) : NULL);
    }
    return add_text(0, getenv("PMIX_NAMESPACE"));
}

static uint64_t key_of_process(int pid)
{
    struct process process;
    process_find(pid, &process);
    return hash_add(add_text((uint64_t)pid, process.mark.boot), process.mark.start);
}

struct launch launch_find(void)
{
    const struct launcher *launcher = NULL;
    for (size_t i = 0; !launcher && i < COUNT_OF(launchers); i++)
        if (is_in_use(&launchers[i]))
            launcher = &launchers[i];
    struct launch launch = {.rank = launcher ? number_in(launcher->rank) : 0,
                            .size = launcher ? number_in(launcher->size) : 1};
    struct process first = find_first_process(launcher, &launch);
    launch.parent = first.parent;
    launch.began = date_of_start(&first);
    launch.key = key_of_hydra(first.parent);
    /* A port comes up again. Where there is one proxy, that process tells launches apart. */
    if (launch.key && number_in("MPI_LOCALNRANKS") == launch.size)
        launch.key = hash_add(launch.key, key_of_process(first.parent));
    else if (launch.key)
        launch.key = hash_add(launch.key, (uint64_t)launch.size);
    if (!launch.key)
        launch.key = key_of_variables();
    launch.key_is_local = !launch.key;
    if (!launch.key)
        launch.key = key_of_process(first.parent);
    return launch;
}

void launch_set_child_apart(struct launch *launch)
{
    if (launch->has_recording_ancestor) {
        launch->rank = 0;
        launch->size = 1;
    }
}
