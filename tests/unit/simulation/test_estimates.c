/* Runs that are too long for their excerpts get estimates, which are as good as they claim. */
#include "tests/unit/simulation/patterns.h"
#include "tests/unit/simulation/score.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void estimate(struct scores *scores, struct run *run, struct recording recording)
{
    struct trial *trial = trial_create(run, recording);
    assert_false(trial->witnesses[0].log.is_whole);
    trial_analyse(trial, ANY_ROUNDS);
    assert_false(trial->results[0].total.measured);
    scores_add(scores, trial);
    trial_destroy(trial);
}

static void random_runs_on_few_ranks(void **state)
{
    (void)state;
    struct scores scores = NO_SCORES;
    for (uint32_t seed = 0; seed < seeds(40); seed++)
        estimate(&scores, run_at_random(2 + (int32_t)(seed % 5), 30000, seed), BY_DEFAULT);
    expect_honest(&scores);
    expect_useful(&scores.wait, 0, 0.03);
    expect_useful(&scores.path, 0.1, 0.2);
    expect_useful(&scores.ideal, 0.1, 0.2);
}

/* With the smallest excerpt, which the largest jobs have. */
static void random_runs_on_many_ranks(void **state)
{
    (void)state;
    struct scores scores = NO_SCORES;
    for (uint32_t seed = 0; seed < seeds(6); seed++)
        estimate(&scores, run_at_random(seed % 6 ? 32 : 128, 7000, 100000 + seed),
                 (struct recording){.window_blocks = WINDOW_BLOCKS / 4});
    expect_honest(&scores);
    expect_useful(&scores.wait, 0, 0.1);
}

static void expect_close(struct phase phase, const char *call, uint32_t seed)
{
    struct run *run = run_create(2, seed);
    phase_play(run, &phase);
    struct trial *trial = trial_create(run, BY_DEFAULT);
    trial_analyse(trial, ANY_ROUNDS);
    uint32_t site = run_site(run, call, phase.line);
    for (int32_t rank = 0; rank < run->size; rank++) {
        struct node_waits found = trial_found(trial, rank, site);
        uint64_t truth = trial->truth.ranks[rank].sites[site].wait;
        expect_near(trial, rank, site, "wait_time", found.wait, truth, truth * 15 / 100);
        expect_near(trial, rank, site, "wait_error", found.wait_error, 0, truth * 15 / 100);
        assert_true(trial->results[rank].total.has_path);
    }
    trial_destroy(trial);
}

static void many_short_waits(void **state)
{
    (void)state;
    const struct phase phase = {PATTERN_COLLECTIVE, .steps = 500000,
                                .work = 2000,       .noise = 100,
                                .cost = 1000,       .imbalance = IMBALANCE_MOVING,
                                .extra = 4000,      .collective = LINK_ALL};
    for (uint32_t seed = 0; seed < seeds(1); seed++)
        expect_close(phase, "MPI_Allreduce", seed);
}

static void few_long_waits_among_millions_of_calls(void **state)
{
    (void)state;
    const struct phase phase = {PATTERN_SHIFT,    .steps = 100000, .work = 500,
                                .noise = 50,      .cost = 1000,    .imbalance = IMBALANCE_RARE,
                                .extra = 5000000, .idle_calls = 10};
    for (uint32_t seed = 0; seed < seeds(1); seed++)
        expect_close(phase, "MPI_Sendrecv", seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_runs_on_few_ranks),
        cmocka_unit_test(random_runs_on_many_ranks),
        cmocka_unit_test(many_short_waits),
        cmocka_unit_test(few_long_waits_among_millions_of_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
