/* The findings that rest on the history, on made-up runs. */
#include "core/array.h"
#include "core/hash.h"
#include "tests/unit/viewer/expect.h"
#include "tools/analysis/core_delay.h"
#include "tools/analysis/pace.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>

enum { PATHS = 4, BINS = 48, MIB = 1 << 20 };

/* A collective call, and the work before it. */
struct call {
    unsigned path;
    double work; /* in milliseconds */
    uint64_t sent, written;
    bool lacks_core; /* for half of that work */
};

/* A run, as each rank's calls. */
struct story {
    struct call (*call)(int index, int rank);
    int calls, ranks;
    double noise; /* the most by which a piece of work is longer, as a share */
    uint32_t seed;
    double poll_gap; /* in milliseconds; if not 0, ranks wait by polling at the last path */
    bool has_path;   /* the profile has the code before each call, and its part of the path */
};

static struct call story_call(const struct story *story, int index, int rank)
{
    struct call call = story->call(index, rank);
    uint64_t hash = hash_add(hash_add(hash_add(1, story->seed), (uint64_t)index), (uint64_t)rank);
    call.work *= 1e6 * (1 + story->noise * (double)(hash % 1000) / 1000);
    return call;
}

static void add_code(struct rank *rank, uint32_t node, uint64_t time)
{
    struct bin_code *code = rank->bin_code + rank->bin_code_count;
    for (uint32_t i = rank->bin_code_count;
         i-- > 0 && rank->bin_code[i].bin == rank->bin_count - 1;)
        code = rank->bin_code[i].node == node ? &rank->bin_code[i] : code;
    rank->bin_code_count += code == rank->bin_code + rank->bin_code_count;
    *code = (struct bin_code){rank->bin_count - 1, node, code->calls + 1, code->time_before + time,
                              NONE};
}

static struct bin bin_of(const struct story *story, struct call call, double length)
{
    uint64_t wait = (uint64_t)length - (uint64_t)call.work;
    uint64_t polls = story->poll_gap > 0 ? (uint64_t)((double)wait / story->poll_gap / 1e6) : 0;
    return (struct bin){.duration = (uint64_t)length,
                        .mpi_time = polls ? 0 : wait,
                        .calls = 1 + polls,
                        .polls = polls,
                        .before_polls = polls ? wait : 0,
                        .bytes_sent = call.sent,
                        .process_written = call.written,
                        .resident = MIB,
                        .core_wait = call.lacks_core ? (uint64_t)(call.work / 2) : 0,
                        .paths = UINT64_C(1) << call.path,
                        .mix = mix_of_path(call.path)};
}

static void play_rank(const struct story *story, const double *lengths, uint64_t width,
                      struct rank *rank)
{
    rank->bins = array_create(BINS + 1, sizeof *rank->bins);
    rank->bin_code = array_create((size_t)(BINS + 1) * PATHS, sizeof *rank->bin_code);
    struct mixture mixture = {0};
    rank->totals[TOTAL_RUN] = rank->totals[TOTAL_MPI] = rank->totals[TOTAL_USEFUL] = 0;
    for (int index = 0; index < story->calls; index++) {
        struct call call = story_call(story, index, rank->id);
        struct bin next = bin_of(story, call, lengths[index]);
        next.start = rank->totals[TOTAL_RUN];
        if (index && rank->bins[rank->bin_count - 1].start / width == next.start / width) {
            bin_extend(&rank->bins[rank->bin_count - 1], &next);
        } else {
            rank->bins[rank->bin_count++] = next;
            mixture = (struct mixture){0};
        }
        mixture_add(&mixture, next.mix, 1);
        rank->bins[rank->bin_count - 1].mix = mixture_mix(&mixture);
        add_code(rank, call.path, (uint64_t)call.work);
        rank->totals[TOTAL_RUN] += next.duration;
        rank->totals[TOTAL_MPI] += next.mpi_time;
        rank->totals[TOTAL_USEFUL] += bin_work(&next);
    }
}

static void play_calls(const struct story *story, struct scene *scene)
{
    scene_analyse(scene, EACH_RANK);
    for (int index = 0; index < story->calls; index++) {
        int last = 0;
        double sum = 0;
        for (int rank = 0; rank < story->ranks; rank++) {
            double work = story_call(story, index, rank).work;
            scene_work(scene, rank, NONE, work / 1e9);
            last = work > story_call(story, index, last).work ? rank : last;
            sum += work;
        }
        struct call call = story_call(story, index, last);
        scene_meet(scene, call.path, NONE);
        scene_infer(scene, last, call.path, ROLE_CRITICAL_BEFORE, call.work / 1e9);
        scene_infer(scene, last, call.path, ROLE_CAUSED_WAIT,
                    (story->ranks * call.work - sum) / 1e9);
        for (int rank = 0; rank < story->ranks; rank++)
            scene_infer(scene, rank, call.path, ROLE_WAIT_TIME,
                        (call.work - story_call(story, index, rank).work) / 1e9);
    }
}

static struct scene *play(struct story story)
{
    struct scene *scene = scene_create(story.ranks, story.ranks);
    for (uint32_t path = 0; path < PATHS; path++)
        assert_int_equal(scene_site(scene, NONE, "MPI_Allreduce", 10 + path), path);
    g_autofree double *lengths = g_new0(double, story.calls);
    double run = 0;
    for (int index = 0; index < story.calls; index++) {
        for (int rank = 0; rank < story.ranks; rank++)
            lengths[index] = MAX(lengths[index], story_call(&story, index, rank).work);
        run += lengths[index];
    }
    if (story.has_path)
        play_calls(&story, scene);
    for (int rank = 0; rank < story.ranks; rank++)
        play_rank(&story, lengths, (uint64_t)(run / BINS), scene_rank(scene, rank));
    return scene;
}

struct verdict {
    bool found;
    int32_t rank;
    double from, gain; /* in seconds */
    char where[100], text[600];
};

static struct verdict judge(struct scene *scene)
{
    struct analysis analysis = analyse(scene);
    struct verdict verdict = {0};
    for (const struct finding *at = analysis.findings; at < analysis.findings + analysis.count;
         at++) {
        if (strcmp(at->kind->name, "slowdown") != 0)
            continue;
        verdict = (struct verdict){true, at->rank, at->from / 1e9, at->gain / 1e9, "", ""};
        g_strlcpy(verdict.where, at->where, sizeof verdict.where);
        g_strlcpy(verdict.text, at->text, sizeof verdict.text);
    }
    analysis_clear(&analysis);
    return verdict;
}

/* Most stories have 300 steps of two calls. */
#define STORY(name, in_path, milliseconds)                               \
    static struct call name(int index, int rank)                         \
    {                                                                    \
        int step = index / 2, second = index % 2;                        \
        (void)rank, (void)step, (void)second;                            \
        return (struct call){.path = (in_path), .work = (milliseconds)}; \
    }

STORY(one_rank_slows, second, !second ? 2 : rank == 1 && step >= 200 ? 28 : 8)
STORY(all_slow, second, step >= 150 ? 10 : 5)
STORY(creeps, second, !second ? 2 : 8 + (rank == 2) * step / 15.0)
STORY(slows_between_phases, step < 50 ? 2 : step < 250 ? second : 3, step / 150 ? 10 : 5)
STORY(slows_with_slack, second, rank == 0 ? 10 : step >= 150 ? 9 : 1)
STORY(slows_behind_another, second, step < 150 ? (rank ? 1 : 10) : rank ? 9 : 15)
STORY(steady, second, 5)
STORY(speeds_up, second, step < 100 ? 15 : 5)
STORY(other_sites, second + 2 * (step >= 200), step < 200 ? 5 : 15)
STORY(other_mix, step < 200 ? second : index % 4 != 0, step < 200 ? 5 : 15)
STORY(a_rare_new_site, step >= 200 && index % 16 == 0 ? 2 : second, step < 200 ? 5 : 8)
STORY(set_up, second, step < 40 ? 0.1 : 5)
STORY(hiccup, second, index == 500 ? 1500 : 5)
STORY(last_steps, second, step >= 298 ? 200 : 5)
STORY(slow_spell, second, step >= 150 && step < 200 ? 15 : 5)
STORY(periodic, second, index % 60 == 59 ? 300 : 5)
STORY(two_cycles, second, step / 75 % 2 ? 15 : 5)
STORY(sawtooth, second, 5 + step % 100 / 10.0)
STORY(slight, second, step >= 150 ? 6 : 5)
STORY(few_steps, 0, index < 6 ? 100 : 300)

static struct verdict verdict_of(struct call (*call)(int, int))
{
    return judge(play((struct story){.call = call, .calls = 600, .ranks = 3}));
}

static void the_rank_and_the_code_that_slow_down_are_named(void **state)
{
    (void)state;
    struct verdict verdict = verdict_of(one_rank_slows);
    assert_int_equal(verdict.rank, 1);
    assert_string_equal(verdict.where, "the code before MPI_Allreduce at step app.c:11");
    assert_float_equal(verdict.from, 2, 0.02);
    assert_float_equal(verdict.gain, 2, 0.02);
    assert_non_null(strstr(verdict.text, "goes from 5.00 ms to 15.0 ms"));
    assert_null(strstr(verdict.text, "also"));
}

STORY(slows_everywhere, second, rank == 1 && step >= 200 ? 15 : 5)
STORY(work_migrates, second, !second || step < 150 ? 6 : rank == 1 ? 14 : 2)
STORY(slows_beside_extra_work, second, rank != 1 ? 5 : !second ? 8 : step >= 200 ? 25 : 5)

static void a_slowdown_of_one_rank_is_not_also_an_imbalance(void **state)
{
    (void)state;
    struct call (*const stories[])(int, int) = {one_rank_slows, creeps, slows_everywhere,
                                                work_migrates};
    for (size_t i = 0; i < 2 * COUNT_OF(stories); i++) {
        struct analysis analysis = analyse(
            play((struct story){stories[i / 2], .calls = 600, .ranks = 3, .has_path = i % 2}));
        assert_int_equal(analysis.count, 1);
        assert_string_equal(analysis.findings[0].kind->name, "slowdown");
        analysis_clear(&analysis);
    }
}

/* Rank 1 always has 3 ms more in the first call, which is 2 ms above the mean. */
static void an_imbalance_beside_a_slowdown_is_still_found(void **state)
{
    (void)state;
    struct analysis analysis = analyse(
        play((struct story){slows_beside_extra_work, .calls = 600, .ranks = 3, .has_path = true}));
    assert_int_equal(analysis.count, 2);
    assert_string_equal(analysis.findings[1].kind->name, "imbalance");
    assert_string_equal(analysis.findings[1].where,
                        "the code before MPI_Allreduce at step app.c:10");
    assert_float_equal(analysis.findings[1].gain / 1e9, 0.6, 1e-6);
    analysis_clear(&analysis);
}

static void all_ranks_may_slow_down_everywhere(void **state)
{
    (void)state;
    struct verdict verdict = verdict_of(all_slow);
    assert_float_equal(verdict.from, 1.5, 0.02);
    assert_float_equal(verdict.gain, 1.5, 0.02);
    assert_non_null(strstr(verdict.text, "also slows down on all other ranks"));
}

static void a_gradual_slowdown_counts_from_its_start(void **state)
{
    (void)state;
    struct verdict verdict = verdict_of(creeps);
    assert_int_equal(verdict.rank, 2);
    assert_true(verdict.from < 0.8);
    assert_float_equal(verdict.gain, 3, 0.25);
}

static void other_phases_may_come_before_and_after(void **state)
{
    (void)state;
    struct verdict verdict = verdict_of(slows_between_phases);
    assert_float_equal(verdict.from, 1.5, 0.02);
    assert_float_equal(verdict.gain, 1, 0.06);
}

static void only_growth_that_lengthens_the_run_counts(void **state)
{
    (void)state;
    assert_false(verdict_of(slows_with_slack).found);
    struct verdict verdict = verdict_of(slows_behind_another);
    assert_int_equal(verdict.rank, 0);
    assert_float_equal(verdict.gain, 1.5, 0.03);
}

static void a_rank_that_waits_between_polls_is_not_blamed(void **state)
{
    (void)state;
    struct verdict verdict = judge(
        play((struct story){.call = one_rank_slows, .calls = 600, .ranks = 3, .poll_gap = 0.1}));
    assert_int_equal(verdict.rank, 1);
    assert_null(strstr(verdict.text, "also"));
}

static struct call output_phase(int index, int rank)
{
    struct call call = all_slow(index, rank);
    call.written = index >= 300 ? MIB : 0;
    return call;
}

static struct call other_data(int index, int rank)
{
    struct call call = all_slow(index, rank);
    call.sent = index >= 300 ? MIB : 8;
    return call;
}

static struct call loses_its_core(int index, int rank)
{
    struct call call = all_slow(index, rank);
    call.lacks_core = index >= 300;
    return call;
}

static void healthy_twins_get_no_finding(void **state)
{
    (void)state;
    struct call (*const twins[])(int, int) = {
        steady,     speeds_up, other_sites,  other_mix,  a_rare_new_site,
        set_up,     hiccup,    last_steps,   slow_spell, periodic,
        two_cycles, sawtooth,  output_phase, other_data, loses_its_core};
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        for (uint32_t seed = 0; seed < 5; seed++) {
            struct verdict verdict = judge(play((struct story){
                .call = twins[i], .calls = 600, .ranks = 3, .noise = 0.1 * seed, .seed = seed}));
            if (verdict.found)
                fail_msg("twin %zu with seed %u: %s", i, seed, verdict.text);
        }
    }
    assert_false(verdict_of(slight).found);
    assert_false(judge(play((struct story){.call = few_steps, .calls = 12, .ranks = 2})).found);
}

static void noise_neither_makes_nor_hides_a_slowdown(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 20; seed++) {
        struct story story = {.call = steady, .calls = 100, .ranks = 8, .noise = 3, .seed = seed};
        assert_false(judge(play(story)).found);
        story =
            (struct story){one_rank_slows, .calls = 600, .ranks = 2, .noise = 0.5, .seed = seed};
        struct verdict verdict = judge(play(story));
        assert_int_equal(verdict.rank, 1);
        assert_float_equal(verdict.gain, 2.5, 0.4);
    }
}

STORY(long_steps, index % 3, (1 + index % 3) * (index < 60 ? 50 : 100))

static void a_step_may_be_longer_than_a_bin(void **state)
{
    (void)state;
    struct verdict verdict =
        judge(play((struct story){.call = long_steps, .calls = 120, .ranks = 2}));
    assert_float_equal(verdict.from, 6, 0.7);
    assert_float_equal(verdict.gain, 6, 1.2);
}

STORY(one_of_many_slows, 0, rank == 700 && index >= 100 ? 30 : 10)

static void the_slow_rank_is_found_in_a_large_job(void **state)
{
    (void)state;
    struct story story = {.call = one_of_many_slows, .calls = 150, .ranks = 1000};
    assert_int_equal(judge(play(story)).rank, 700);
}

static void any_bytes_may_stand_for_a_history(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        struct scene *scene = play((struct story){.call = all_slow, .calls = 600, .ranks = 1});
        struct rank *rank = scene_rank(scene, 0);
        int words = (int)(rank->bin_count * sizeof *rank->bins / sizeof(uint64_t));
        for (int i = 0; i < round; i++)
            ((uint64_t *)rank->bins)[g_rand_int_range(random, 0, words)] =
                i % 2 ? 0 : UINT64_MAX >> g_rand_int_range(random, 0, 64);
        rank->bin_code[round % 10].bin = UINT32_MAX;
        struct slowdown slowdown;
        if (pace_find_slowdown(rank, &slowdown))
            assert_true(isfinite(slowdown.from) && isfinite(slowdown.extra_work));
        scene_destroy(scene);
    }
}

/* Four ranks work for 1 s each, in turn, and wait 2 s each for a core. */
static struct scene *job_in_turns(double share_in_work, double seconds_of_transfer)
{
    struct scene *scene = scene_create(4, 4);
    uint32_t site = scene_site(scene, NONE, "MPI_Barrier", 10);
    scene_analyse(scene, EACH_RANK);
    for (int id = 0; id < 4; id++) {
        scene_work(scene, id, NONE, 1);
        scene_meet(scene, site, NONE);
        scene_infer(scene, id, site, ROLE_CRITICAL_BEFORE, 1);
    }
    scene_calls(scene, EACH_RANK, site, 1, seconds_of_transfer, 0);
    scene_infer(scene, 0, site, ROLE_CRITICAL_TIME, seconds_of_transfer);
    for (int id = 0; id < 4; id++) {
        struct rank *rank = scene_rank(scene, id);
        rank->totals[TOTAL_CORE_WAIT] = 2000000000;
        rank_open_entries(rank, &rank_tables[TABLE_BINS], 1);
        *rank->bins = (struct bin){.duration = rank->totals[TOTAL_RUN],
                                   .mpi_time = rank->totals[TOTAL_MPI],
                                   .watched_work = 100000000,
                                   .work_core_wait = (uint64_t)(1e8 * share_in_work)};
    }
    return scene;
}

static void expect_delay(struct scene *scene, double seconds, bool shared)
{
    double delay;
    struct profile_file *file = scene_finish(scene);
    assert_int_equal(core_delay(file, &delay), STATUS_OK);
    assert_float_equal(delay / 1e9, seconds, 1e-4);
    double run = (double)profile_file_profile(file)->totals[TOTAL_RUN].max;
    assert_int_equal(delay >= LEAST_CORE_DELAY * run, shared);
    scene_destroy(scene);
}

static void a_wait_for_a_core_counts_on_the_critical_path(void **state)
{
    (void)state;
    expect_delay(job_in_turns(0, 0), 0, false);
    expect_delay(job_in_turns(0.05, 0), 0.2, false);
    expect_delay(job_in_turns(0.25, 0), 1, true);
    expect_delay(job_in_turns(0, 1), 1, true);
}

/* With totals alone, as in a profile of the first release. */
static struct scene *job_with_one_worker(int rank_without_core)
{
    struct scene *scene = scene_create(2, 2);
    scene_work(scene, 0, NONE, 4);
    scene_meet(scene, scene_site(scene, NONE, "MPI_Barrier", 10), NONE);
    scene_rank(scene, rank_without_core)->totals[TOTAL_CORE_WAIT] = 2000000000;
    return scene;
}

static void a_rank_that_only_waits_needs_no_core(void **state)
{
    (void)state;
    expect_delay(job_with_one_worker(1), 0, false);
    expect_delay(job_with_one_worker(0), 2, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rank_and_the_code_that_slow_down_are_named),
        cmocka_unit_test(a_slowdown_of_one_rank_is_not_also_an_imbalance),
        cmocka_unit_test(an_imbalance_beside_a_slowdown_is_still_found),
        cmocka_unit_test(all_ranks_may_slow_down_everywhere),
        cmocka_unit_test(a_gradual_slowdown_counts_from_its_start),
        cmocka_unit_test(other_phases_may_come_before_and_after),
        cmocka_unit_test(only_growth_that_lengthens_the_run_counts),
        cmocka_unit_test(a_rank_that_waits_between_polls_is_not_blamed),
        cmocka_unit_test(healthy_twins_get_no_finding),
        cmocka_unit_test(noise_neither_makes_nor_hides_a_slowdown),
        cmocka_unit_test(a_step_may_be_longer_than_a_bin),
        cmocka_unit_test(the_slow_rank_is_found_in_a_large_job),
        cmocka_unit_test(any_bytes_may_stand_for_a_history),
        cmocka_unit_test(a_wait_for_a_core_counts_on_the_critical_path),
        cmocka_unit_test(a_rank_that_only_waits_needs_no_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
