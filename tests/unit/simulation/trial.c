#include "tests/unit/simulation/trial.h"

#include "tests/unit/simulation/recording.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <inttypes.h>
#include <stdlib.h>

/* The excerpt is taken in ticks, and the profile from the corrected times, so that both agree. */
static void record(struct trial *trial, struct recording recording)
{
    struct run *run = trial->run;
    struct skew *skews = g_new(struct skew, run->size);
    for (int32_t rank = 0; rank < run->size; rank++)
        skews[rank] = skew_at_random(run, recording.clock_error);
    for (int32_t rank = 0; rank < run->size; rank++) {
        struct witness *witness = &trial->witnesses[rank];
        witness_open(witness, run, rank);
        if (recording.window_blocks)
            record_excerpt(witness, run, &skews[rank], recording.window_blocks);
        skew_apply(&skews[rank], run, rank);
        witness_count(witness, run);
        if (!recording.window_blocks)
            witness_trace(witness, run);
        witness->log.clock_error = skews[rank].scale.error;
    }
    g_free(skews);
}

struct trial *trial_create(struct run *run, struct recording recording)
{
    struct trial *trial = g_new(struct trial, 1);
    *trial = (struct trial){.run = run,
                            .clock_error = recording.clock_error,
                            .witnesses = g_new0(struct witness, run->size),
                            .analysts = g_new0(struct analyst *, run->size),
                            .results = g_new0(struct wait_results, run->size)};
    if (recording.clock_error)
        trial->truth = truth_of(run);
    record(trial, recording);
    if (!recording.clock_error)
        trial->truth = truth_of(run);
    return trial;
}

void trial_destroy(struct trial *trial)
{
    for (int32_t rank = 0; rank < trial->run->size; rank++) {
        witness_clear(&trial->witnesses[rank]);
        wait_results_clear(&trial->results[rank]);
    }
    truth_clear(&trial->truth);
    run_destroy(trial->run);
    g_free(trial->witnesses);
    g_free(trial->analysts);
    g_free(trial->results);
    g_free(trial);
}

void trial_hire(struct trial *trial)
{
    for (int32_t rank = 0; rank < trial->run->size; rank++) {
        struct witness *witness = &trial->witnesses[rank];
        trial->analysts[rank] =
            analyst_create(rank, trial->run->size, &witness->log, witness->profile,
                           witness->profile ? &witness->rank : NULL);
    }
}

enum status trial_conclude(struct trial *trial, const struct bulletin *heard)
{
    enum status first = STATUS_OK;
    for (int32_t rank = 0; rank < trial->run->size; rank++) {
        enum status status = analyst_finish(trial->analysts[rank], heard, &trial->results[rank]);
        first = first == STATUS_OK ? status : first;
        analyst_destroy(trial->analysts[rank]);
    }
    return first;
}

void trial_analyse(struct trial *trial, uint64_t most_rounds)
{
    struct bulletin heard;
    trial_hire(trial);
    assert_int_equal(analysts_run(trial->analysts, trial->run->size, most_rounds, &heard),
                     STATUS_OK);
    assert_int_equal(trial_conclude(trial, &heard), STATUS_OK);
}

struct node_waits trial_found(const struct trial *trial, int32_t rank, uint32_t site)
{
    const struct wait_results *results = &trial->results[rank];
    for (uint32_t i = 0; i < results->node_count; i++)
        if (results->nodes[i].node == trial->witnesses[rank].nodes[site])
            return results->nodes[i];
    return (struct node_waits){0};
}

uint32_t seeds(uint32_t usual)
{
    const char *effort = getenv("SIMULATION_EFFORT");
    return usual * (effort ? (uint32_t)strtoul(effort, NULL, 10) : 1);
}

void expect_near(const struct trial *trial, int32_t rank, uint32_t site, const char *what,
                 uint64_t found, uint64_t truth, uint64_t error)
{
    const struct run *run = trial->run;
    if (distance(found, truth) <= error)
        return;
    print_error("seed %u, rank %d of %d, %s:%u: %s is %" PRIu64 " +- %" PRIu64 ", not %" PRIu64
                "\n",
                run->seed, rank, run->size, site == NONE ? "all" : run->sites[site].name,
                site == NONE ? 0 : run->sites[site].line, what, found, error, truth);
    fail();
}
