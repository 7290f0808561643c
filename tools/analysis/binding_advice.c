#include "tools/analysis/binding_advice.h"

#include "io/text/units.h"

/* The number of cores for each rank goes between `before` and `after`, if there is an `after`. */
static const struct remedy {
    const char *title, *before, *after, *unbound;
} remedies[LAUNCHER_UNKNOWN] = {
    [LAUNCHER_OPEN_MPI] = {"Open MPI's mpirun", "mpirun --map-by slot:PE=", " --bind-to core",
                           "mpirun --bind-to none"},
    [LAUNCHER_INTEL] = {"Intel's mpiexec", "I_MPI_PIN_DOMAIN=auto", NULL, "I_MPI_PIN=off"},
    [LAUNCHER_HYDRA] = {"Hydra's mpiexec", "mpiexec -bind-to core:", "", "mpiexec -bind-to none"},
    [LAUNCHER_FLUX] = {"Flux", "flux run --cores-per-task=", " -o cpu-affinity=per-task",
                       "flux run -o cpu-affinity=off"},
    [LAUNCHER_PALS] = {"PALS", "mpiexec --depth ", " --cpu-bind depth", "mpiexec --cpu-bind none"},
    [LAUNCHER_SLURM] = {"Slurm's srun", "srun --cpus-per-task=", " --threads-per-core=1",
                        "srun --cpu-bind=none"},
};

static const char *fact_text(const struct profile *profile, const char *key)
{
    const struct fact *fact = profile_find_fact(profile, FACT_RUN, key);
    return fact ? fact->text : NULL;
}

static const struct remedy *find_remedy(const struct profile *profile)
{
    for (enum launcher_kind kind = 0; kind < LAUNCHER_UNKNOWN; kind++)
        if (g_strcmp0(fact_text(profile, FACT_LAUNCHER), launcher_words[kind]) == 0)
            return &remedies[kind];
    return NULL;
}

const char *launcher_title(const struct profile *profile)
{
    const struct remedy *remedy = find_remedy(profile);
    return remedy ? remedy->title : NULL;
}

enum openmp { OPENMP_LEAVES_FREE, OPENMP_SPREADS, OPENMP_MAY_CROWD };

/* Without OMP_PLACES=cores, a place may be one hardware thread. */
static enum openmp judge_openmp(const char *variables, bool of_cores)
{
    static const char *const spreading[] = {"omp_proc_bind=true", "omp_proc_bind=close",
                                            "omp_proc_bind=spread", "omp_places=cores", NULL};
    g_autofree char *lower = g_ascii_strdown(variables ? variables : "", -1);
    if (!*lower || strstr(lower, "omp_proc_bind=false"))
        return OPENMP_LEAVES_FREE;
    g_auto(GStrv) words = g_strsplit(lower, " ", -1);
    for (char **word = words; *word; word++)
        if (**word && !g_strv_contains(spreading, *word))
            return OPENMP_MAY_CROWD;
    return of_cores && !strstr(lower, "omp_places=cores") ? OPENMP_MAY_CROWD : OPENMP_SPREADS;
}

/* What the job wants of the host, and what the host has. */
struct needs {
    uint32_t ranks, threads, most_of_a_rank, cores;
};

static struct needs needs_of(const struct job_host *host, uint32_t cpus_per_core)
{
    struct cpu_mask cpus = host_cpus(host);
    struct needs needs = {host->ranks->len, host_busy_threads(host), 1,
                          MAX(cpu_mask_count(&cpus) / cpus_per_core, 1)};
    for (unsigned i = 0; i < needs.ranks; i++) {
        uint32_t threads = rank_busy_threads(host_rank(host, i));
        needs.most_of_a_rank = MAX(needs.most_of_a_rank, threads);
    }
    return needs;
}

static void advise_flags(GString *text, const struct remedy *remedy, struct needs needs)
{
    uint32_t each = MIN(needs.most_of_a_rank, needs.cores / needs.ranks);
    bool are_uneven = each < needs.most_of_a_rank && needs.threads <= needs.cores;
    g_string_append(text, " Start the job with `");
    if (!each || are_uneven)
        g_string_append(text, remedy->unbound);
    else if (remedy->after)
        g_string_append_printf(text, "%s%u%s", remedy->before, each, remedy->after);
    else
        g_string_append(text, remedy->before);
    g_string_append(text, "`, in place of any other binding.");
}

static void advise_fewer(GString *text, struct needs needs)
{
    if (needs.ranks > needs.cores)
        g_string_append_printf(text, " The host has cores for only %s.",
                               units_counted(needs.cores, "rank").text);
    else if (needs.threads > needs.cores)
        g_string_append_printf(text, " The host has cores for only %s per rank.",
                               units_counted(needs.cores / needs.ranks, "thread").text);
}

static void advise_on_launcher(GString *text, const struct crowd *crowd, struct needs needs)
{
    struct cpu_mask cpus = rank_cpus(crowd->rank, CPUS_OF_LAUNCHER), all = host_cpus(crowd->host);
    struct cpu_mask seats = crowd->of_cores ? cores_of(&cpus, host_topology(crowd->host)) : cpus;
    uint32_t wanted = MIN(needs.threads, needs.cores);
    if (!cpu_mask_count(&cpus) || cpu_mask_count(&seats) >= wanted ||
        cpu_mask_count(&cpus) >= cpu_mask_count(&all))
        return;
    say_cpus(g_string_append(text, " The launcher itself had only "), &cpus);
    g_string_append_printf(text,
                           ": remove any taskset around it, or ask the batch system for %s on "
                           "each host.",
                           units_counted(wanted, "core").text);
}

void binding_advise(GString *text, const struct profile *profile, const struct crowd *crowd,
                    uint32_t cpus_per_core)
{
    const char *command = fact_text(profile, FACT_BINDING_COMMAND);
    const char *variables = fact_text(profile, FACT_OPENMP_BINDING);
    const struct remedy *remedy = find_remedy(profile);
    enum openmp openmp = judge_openmp(variables, crowd->of_cores);
    struct needs needs = needs_of(crowd->host, cpus_per_core);
    struct cpu_mask start = rank_cpus(crowd->rank, CPUS_AT_START);
    bool pins_itself = openmp == OPENMP_LEAVES_FREE && !cpu_mask_is_within(&start, &crowd->cpus);
    bool launcher_binds = g_strcmp0(fact_text(profile, FACT_LAUNCHER_BINDS), "no") != 0;
    size_t before = text->len;

    if (pins_itself) {
        say_cpus(g_string_append(text, " The program or a library did that, after the rank had "
                                       "started with "),
                 &start);
        g_string_append(text, ": turn its own pinning off.");
    } else if (command) {
        g_string_append_printf(text, " Take %s out of the command.", command);
    }
    if (openmp == OPENMP_MAY_CROWD)
        g_string_append_printf(
            text, " Set OMP_PLACES=cores and OMP_PROC_BIND=spread, in place of %s.", variables);
    bool had_room = pins_itself && cpu_mask_count(&start) >= MIN(needs.most_of_a_rank, needs.cores);
    if (!had_room)
        advise_on_launcher(text, crowd, needs);
    /* Unbound ranks all start from the first of OpenMP's places. */
    bool ranks_collide = crowd->ranks->len > 1 && openmp != OPENMP_LEAVES_FREE;
    if (remedy && !had_room && (launcher_binds || ranks_collide))
        advise_flags(text, remedy, needs);
    if (text->len == before)
        g_string_append_printf(text,
                               " Remove what bound %s before the program started, such as "
                               "taskset or numactl in a script%s.",
                               crowd->ranks->len > 1 ? "the ranks" : "the rank",
                               remedy ? "" : ", or a flag of the launcher");
    advise_fewer(text, needs);
}
