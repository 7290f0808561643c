/* One planted delay gets the blame for the waiting, wherever that shows. */
#include "tests/unit/simulation/patterns.h"
#include "tests/unit/simulation/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct plot {
    struct phase phase;
    const char *calls; /* the delay is before these */
};

static const struct plot plots[] = {
    {{PATTERN_COLLECTIVE, .collective = LINK_ALL}, "MPI_Allreduce"},
    {{PATTERN_COLLECTIVE, .collective = LINK_ALL, .nonblocking = true}, "MPI_Iallreduce"},
    {{PATTERN_COLLECTIVE, .collective = LINK_ALL, .grouping = GROUPS_INTER}, "MPI_Allreduce"},
    {{PATTERN_COLLECTIVE, .collective = LINK_NEIGHBOURS}, "MPI_Neighbor_alltoall"},
    {{PATTERN_HALO, .rendezvous = false}, "MPI_Irecv"},
    {{PATTERN_HALO, .rendezvous = true, .nonblocking = true}, "MPI_Irecv"},
    {{PATTERN_HALO, .polls = true}, "MPI_Irecv"},
    {{PATTERN_SHIFT, .rendezvous = false}, "MPI_Sendrecv"},
    {{PATTERN_SHIFT, .rendezvous = true}, "MPI_Sendrecv"},
    {{PATTERN_PIPELINE, .rendezvous = false}, "MPI_Send"},
    {{PATTERN_PIPELINE, .rendezvous = true}, "MPI_Send"},
    {{PATTERN_PIPELINE, .probes = true}, "MPI_Send"},
    {{PATTERN_TANGLE, .rendezvous = true}, "MPI_Isend"},
};

static void expect_blame(const struct plot *plot, int32_t size, uint32_t steps, uint32_t seed)
{
    struct run *run = run_create(size, seed);
    struct phase phase = plot->phase;
    phase.line = (uint32_t)(plot - plots);
    phase.steps = steps;
    phase.work = 200000;
    phase.noise = 1000;
    phase.cost = 2000;
    phase.imbalance = IMBALANCE_STATIC;
    phase.culprit = (int32_t)run_below(run, (uint32_t)size - 1);
    phase.extra = 400000;
    phase_play(run, &phase);
    struct trial *trial = trial_create(run, BY_DEFAULT);
    trial_analyse(trial, ANY_ROUNDS);
    uint32_t site = run_site(run, plot->calls, phase.line);
    uint64_t all = trial->truth.all_waiting, aside = 0;
    for (int32_t rank = 0; rank < size; rank++)
        aside += rank == phase.culprit ? 0 : trial->results[rank].total.caused;
    uint64_t caused = trial_found(trial, phase.culprit, site).caused;
    /* Ranks that run ahead wait at the end for the sum of all steps, which no excerpt shows. */
    bool runs_ahead = phase.pattern == PATTERN_PIPELINE && !phase.rendezvous;
    for (int32_t rank = 0; runs_ahead && !trial->results[0].total.measured && rank < size; rank++)
        all -= trial->truth.ranks[rank].final_wait;
    expect_near(trial, phase.culprit, site, "caused_wait", caused, all, all * 15 / 100);
    expect_near(trial, phase.culprit, site, "the others' caused_wait", aside, 0, all / 10);
    trial_destroy(trial);
}

static void in_whole_logs(void **state)
{
    (void)state;
    static const int32_t sizes[] = {2, 3, 8, 24};
    for (uint32_t seed = 0; seed < seeds(G_N_ELEMENTS(sizes)); seed++)
        for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
            expect_blame(&plots[i], sizes[seed % G_N_ELEMENTS(sizes)], 300, seed);
}

static void in_excerpts(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < seeds(1); seed++)
        for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
            expect_blame(&plots[i], 5, 10000, 1000 + seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_whole_logs),
        cmocka_unit_test(in_excerpts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
