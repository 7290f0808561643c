/* What is missing or wrong in the logs lowers the certainty, and gives no false number. */
#include "tests/unit/merge/scarcity.h"
#include "tests/unit/simulation/patterns.h"
#include "tests/unit/simulation/score.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct mishap {
    void (*to_run)(struct run *run);
    void (*to_witness)(struct run *run, struct witness *witness); /* of one rank */
    uint64_t clock_error, most_rounds;
};

static int32_t any_rank(struct run *run)
{
    return (int32_t)run_below(run, (uint32_t)run->size);
}

static uint64_t any_moment(struct run *run)
{
    double length = (double)(run->players[0].now - RUN_EPOCH);
    return RUN_EPOCH + (uint64_t)(length * g_rand_double_range(run->random, 0.3, 0.9));
}

static void kill_all(struct run *run)
{
    uint64_t moment = any_moment(run);
    for (int32_t rank = 0; rank < run->size; rank++)
        run_kill(run, rank, moment);
}

static void kill_one(struct run *run)
{
    run_kill(run, any_rank(run), any_moment(run));
}

static void lose(struct run *run, struct witness *witness)
{
    (void)run;
    witness_clear(witness);
}

/* Some of its operations were not followed. The counters of an excerpt still have them. */
static void drop_links(struct run *run, struct witness *witness)
{
    struct call_log *log = &witness->log;
    uint32_t kept = 0, call = NONE;
    bool drops = false;
    for (uint32_t i = 0; i < log->link_count; i++) {
        drops = log->links[i].call == call ? drops : run_below(run, 10) == 0;
        call = log->links[i].call;
        if (!drops)
            log->links[kept++] = log->links[i];
    }
    log->link_count = kept;
}

/* It counted one message more in each counter than its peers did, as after a cancelled send. */
static void shift_counters(struct run *run, struct witness *witness)
{
    struct call_log *log = &witness->log;
    uint64_t moment = any_moment(run);
    for (uint32_t i = 0; i < log->link_count; i++) {
        struct logged_link *link = &log->links[i];
        if (link->kind == LINK_SEND && link->total != NONE) {
            link->number += link->posted > moment;
            link->total++;
            log->has_all_messages = false;
        }
    }
}

/* One run in six is too long for its excerpts, which are made small to save time. */
static struct scores suffer(struct mishap mishap)
{
    struct scores scores = NO_SCORES;
    for (uint32_t seed = 0; seed < seeds(60); seed++) {
        bool is_long = seed % 6 == 0;
        struct run *run = run_at_random(2 + (int32_t)(seed % 7), is_long ? 6000 : 300, seed);
        if (mishap.to_run)
            mishap.to_run(run);
        struct trial *trial = trial_create(
            run, (struct recording){seed % 2 ? 0 : WINDOW_BLOCKS / 4, mishap.clock_error});
        if (mishap.to_witness)
            mishap.to_witness(run, &trial->witnesses[any_rank(run)]);
        trial_analyse(trial, mishap.most_rounds ? mishap.most_rounds : ANY_ROUNDS);
        scores_add(&scores, trial);
        trial_destroy(trial);
    }
    expect_honest(&scores);
    return scores;
}

static void a_rank_is_missing(void **state)
{
    (void)state;
    struct scores scores = suffer((struct mishap){.to_witness = lose});
    assert_int_equal(scores.path.count + scores.ideal.count, 0);
    expect_useful(&scores.wait, 0.4, 0.15);
}

static void the_job_was_killed(void **state)
{
    (void)state;
    struct scores scores = suffer((struct mishap){.to_run = kill_all});
    assert_int_equal(scores.ideal.count, 0);
    expect_useful(&scores.wait, 0.02, 0.02);
}

static void one_log_is_cut_short(void **state)
{
    (void)state;
    struct scores scores = suffer((struct mishap){.to_run = kill_one});
    expect_useful(&scores.wait, 0.05, 0.1);
}

static void links_are_missing(void **state)
{
    (void)state;
    suffer((struct mishap){.to_witness = drop_links});
}

static void counters_are_shifted(void **state)
{
    (void)state;
    suffer((struct mishap){.to_witness = shift_counters});
}

static void the_rounds_run_out(void **state)
{
    (void)state;
    for (uint64_t rounds = 1; rounds < 100; rounds *= 20) {
        struct scores scores = suffer((struct mishap){.most_rounds = rounds});
        expect_useful(&scores.wait, 0, 0.02);
    }
}

static void the_clocks_are_known_only_roughly(void **state)
{
    (void)state;
    for (uint64_t error = 500; error < 100000; error *= 20)
        suffer((struct mishap){.clock_error = error});
}

static bool analyse_with(long allocations, bool lasting, uint32_t seed)
{
    struct trial *trial = trial_create(run_at_random(3, 20, seed), seed % 2 ? TRACED : BY_DEFAULT);
    struct bulletin heard;
    scarcity_begin(allocations, lasting);
    trial_hire(trial);
    enum status ran = analysts_run(trial->analysts, trial->run->size, ANY_ROUNDS, &heard);
    enum status concluded = trial_conclude(trial, &heard);
    bool ran_short = scarcity_end();
    assert_int_equal(ran != STATUS_OK || concluded != STATUS_OK, ran_short);
    struct scores scores = NO_SCORES;
    scores_add(&scores, trial);
    assert_int_equal(scores.wait.covered, scores.wait.count);
    trial_destroy(trial);
    return ran_short;
}

static void memory_runs_short_at_each_allocation(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < seeds(6); seed++) {
        long allocations = 0;
        while (analyse_with(allocations, seed % 3 == 0, seed))
            allocations++;
        assert_true(allocations > 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_is_missing),
        cmocka_unit_test(the_job_was_killed),
        cmocka_unit_test(one_log_is_cut_short),
        cmocka_unit_test(links_are_missing),
        cmocka_unit_test(counters_are_shifted),
        cmocka_unit_test(the_rounds_run_out),
        cmocka_unit_test(the_clocks_are_known_only_roughly),
        cmocka_unit_test(memory_runs_short_at_each_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
