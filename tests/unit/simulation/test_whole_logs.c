/* With every call in the logs, the analysis of waiting is exact. */
#include "tests/unit/simulation/patterns.h"
#include "tests/unit/simulation/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect_site(const struct trial *trial, int32_t rank, uint32_t site)
{
    struct site_truth truth = trial->truth.ranks[rank].sites[site];
    struct node_waits found = trial_found(trial, rank, site);
    uint64_t polls = truth.loops * (POLL_PERIOD - POLL_TIME);
    expect_near(trial, rank, site, "wait_time", found.wait, truth.wait, polls);
    expect_near(trial, rank, site, "wait_error", found.wait_error, 0, 0);
    expect_near(trial, rank, site, "late_receiver_wait", found.late_receiver, truth.late_receiver,
                polls);
    if (trial->truth.path_is_tied)
        return;
    if (truth.loops) {
        expect_near(trial, rank, site, "the path in and between polls",
                    found.critical + found.critical_before, truth.critical + truth.critical_before,
                    0);
        return;
    }
    expect_near(trial, rank, site, "critical_time", found.critical, truth.critical, 0);
    expect_near(trial, rank, site, "critical_before", found.critical_before, truth.critical_before,
                0);
}

static void expect_rank(const struct trial *trial, int32_t rank)
{
    const struct truth *truth = &trial->truth;
    const struct wait_total *total = &trial->results[rank].total;
    expect_near(trial, rank, NONE, "known", trial->results[rank].known, true, 0);
    expect_near(trial, rank, NONE, "measured", total->measured && total->has_path, true, 0);
    expect_near(trial, rank, NONE, "unmatched", total->calls_unmatched, 0, 0);
    expect_near(trial, rank, NONE, "final_wait", total->final_wait, truth->ranks[rank].final_wait,
                0);
    if (!truth->path_is_tied)
        expect_near(trial, rank, NONE, "final_critical", total->final_critical,
                    truth->ranks[rank].final_critical, 0);
    for (uint32_t site = 0; site < trial->run->site_count; site++)
        expect_site(trial, rank, site);
}

/* Shares of a wait are rounded, each time that it is passed on. */
static void expect_all_waiting_explained(const struct trial *trial)
{
    uint64_t caused = 0;
    for (int32_t rank = 0; rank < trial->run->size; rank++) {
        const struct wait_total *total = &trial->results[rank].total;
        caused += total->final_caused + total->caused_by_transfer;
        for (uint32_t site = 0; site < trial->run->site_count; site++)
            caused += trial_found(trial, rank, site).caused;
    }
    expect_near(trial, 0, NONE, "all caused_wait", caused, trial->truth.all_waiting,
                trial->truth.all_waiting / 10000);
}

static void expect_exact(struct run *run, struct recording recording)
{
    struct trial *trial = trial_create(run, recording);
    trial_analyse(trial, ANY_ROUNDS);
    for (int32_t rank = 0; rank < run->size; rank++)
        expect_rank(trial, rank);
    expect_near(trial, 0, NONE, "ideal_run", trial->results[0].total.ideal_run,
                trial->truth.ideal_run, 0);
    expect_all_waiting_explained(trial);
    trial_destroy(trial);
}

static void few_ranks_traced(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < seeds(400); seed++)
        expect_exact(run_at_random(2 + (int32_t)(seed % 11), 150, seed), TRACED);
}

static void few_ranks_whose_excerpts_hold_everything(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < seeds(200); seed++)
        expect_exact(run_at_random(2 + (int32_t)(seed % 11), 150, 100000 + seed), BY_DEFAULT);
}

static void many_ranks(void **state)
{
    (void)state;
    static const int32_t sizes[] = {33, 64, 100, 257, 33, 64, 100, 257, 1000, 4096};
    for (uint32_t seed = 0; seed < seeds(G_N_ELEMENTS(sizes)); seed++) {
        int32_t size = sizes[seed % G_N_ELEMENTS(sizes)];
        expect_exact(run_at_random(size, 12, 200000 + seed), size <= 100 ? BY_DEFAULT : TRACED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_ranks_traced),
        cmocka_unit_test(few_ranks_whose_excerpts_hold_everything),
        cmocka_unit_test(many_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
