#include "tests/unit/simulation/score.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>

struct guess {
    int32_t rank;
    uint32_t site;
    uint64_t found, truth, error;
};

static void add(struct score *score, const struct trial *trial, struct guess guess)
{
    const struct run *run = trial->run;
    double length = (double)trial->truth.length, error = (double)guess.error / length;
    double miss = (double)distance(guess.found, guess.truth) / length;
    score->count++;
    score->covered += miss <= error;
    score->errors += error;
    score->misses += miss;
    if (miss - 2 * error <= score->worst)
        return;
    score->worst = miss - 2 * error;
    g_snprintf(score->worst_place, sizeof score->worst_place,
               "seed %u, rank %d of %d, %s: %.3f +- %.3f, not %.3f", run->seed, guess.rank,
               run->size, guess.site == NONE ? "all" : run->sites[guess.site].name,
               (double)guess.found / length, error, (double)guess.truth / length);
}

static void add_waits(struct score *score, const struct trial *trial, int32_t rank)
{
    for (uint32_t site = 0; site < trial->run->site_count; site++) {
        struct site_truth truth = trial->truth.ranks[rank].sites[site];
        struct node_waits found = trial_found(trial, rank, site);
        if (truth.time < trial->truth.length / 100)
            continue;
        /* The stated error leaves out that of the clocks, which a profile gives apart. */
        uint64_t error = found.wait_error + truth.loops * (POLL_PERIOD - POLL_TIME) +
                         2 * trial->clock_error * (truth.loops ? truth.loops : truth.calls);
        if (trial->results[rank].known)
            add(score, trial, (struct guess){rank, site, found.wait, truth.wait, error});
        else
            score->unknown++;
    }
}

static struct guess worst_of_path(const struct trial *trial, uint64_t error)
{
    struct guess worst = {.site = NONE, .error = error};
    for (int32_t rank = 0; rank < trial->run->size; rank++) {
        for (uint32_t site = 0; site < trial->run->site_count; site++) {
            struct site_truth truth = trial->truth.ranks[rank].sites[site];
            struct node_waits found = trial_found(trial, rank, site);
            struct guess pieces[] = {
                {rank, site, found.critical_before, truth.critical_before, error},
                {rank, site, found.critical, truth.critical, error}};
            if (truth.loops) {
                pieces[0].found += found.critical;
                pieces[0].truth += truth.critical;
            }
            for (int i = 0; i < (truth.loops ? 1 : 2); i++)
                if (distance(pieces[i].found, pieces[i].truth) > distance(worst.found, worst.truth))
                    worst = pieces[i];
        }
    }
    return worst;
}

void scores_add(struct scores *scores, const struct trial *trial)
{
    struct wait_total total = {0};
    bool all_finished = true;
    for (int32_t rank = 0; rank < trial->run->size; rank++) {
        if (trial->witnesses[rank].profile)
            add_waits(&scores->wait, trial, rank);
        total = trial->results[rank].known ? trial->results[rank].total : total;
        all_finished &= !trial->run->players[rank].lost;
    }
    if (trial->clock_error)
        return;
    /* The path of a job that died is not that of its whole run. */
    if (total.has_path && all_finished && !trial->truth.path_is_tied)
        add(&scores->path, trial, worst_of_path(trial, total.path_error));
    scores->path.unknown += !total.has_path;
    if (total.ideal_run)
        add(&scores->ideal, trial,
            (struct guess){0, NONE, total.ideal_run, trial->truth.ideal_run, total.ideal_error});
    scores->ideal.unknown += !total.ideal_run;
}

static bool is_honest(const struct score *score, double far)
{
    const double promised = 0.95;
    double count = MAX(score->count, 1), covered = score->count ? score->covered / count : 1;
    if (score->count)
        print_message(
            "%s: %u estimates, %u unknown, %.1f%% within their errors; mean error %.2f%% of "
            "the run, mean miss %.2f%%. %s\n",
            score->what, score->count, score->unknown, 100 * covered, 100 * score->errors / count,
            100 * score->misses / count, score->worst_place);
    double chance = 2 * sqrt(promised * (1 - promised) / count);
    return covered >= promised - chance && score->worst <= far;
}

void expect_honest(const struct scores *scores)
{
    /* One short wait between two windows can move a long stretch of the path to another rank that
     * was almost as late. So where the path is outside its error, it may be far outside. */
    bool honest[] = {is_honest(&scores->wait, 0.02), is_honest(&scores->path, 1),
                     is_honest(&scores->ideal, 0.02)};
    assert_true(honest[0] && honest[1] && honest[2]);
}

void expect_useful(const struct score *score, double unknown, double error)
{
    assert_true(score->count > 0);
    assert_true(score->unknown <= unknown * (score->count + score->unknown));
    assert_true(score->errors <= error * score->count);
}
