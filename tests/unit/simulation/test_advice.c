/* The findings for simulated runs: a planted fault is named, and its healthy twin gets none. */
#include "reduce/merge.h"
#include "tests/unit/simulation/patterns.h"
#include "tests/unit/simulation/trial.h"
#include "tools/analysis/findings.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <unistd.h>

enum { ANY_RANK = -1 };

struct queue {
    struct trial *trial;
    int32_t next;
};

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct queue *queue = context;
    rank_clear(rank);
    *done = queue->next == queue->trial->run->size;
    if (!*done) {
        *rank = queue->trial->witnesses[queue->next].rank;
        queue->trial->witnesses[queue->next++].rank = (struct rank){0};
    }
    return STATUS_OK;
}

static void write_profile(struct trial *trial, const char *path)
{
    struct profile *whole = profile_create();
    whole->job_size = (uint32_t)trial->run->size;
    struct profile_map *maps = g_new0(struct profile_map, trial->run->size);
    for (int32_t id = 0; id < trial->run->size; id++) {
        struct witness *witness = &trial->witnesses[id];
        assert_int_equal(wait_results_apply(&trial->results[id], witness->profile, &witness->rank),
                         STATUS_OK);
        assert_int_equal(profile_merge(whole, witness->profile, &maps[id]), STATUS_OK);
    }
    for (int32_t id = 0; id < trial->run->size; id++) {
        assert_int_equal(rank_renumber(&trial->witnesses[id].rank, &maps[id], whole), STATUS_OK);
        profile_map_clear(&maps[id]);
    }
    struct rank_source ranks = {next_rank, &(struct queue){trial, 0}};
    assert_int_equal(profile_file_write(path, whole, ranks, NULL), STATUS_OK);
    profile_destroy(whole);
    g_free(maps);
}

/* The first finding is of this kind, about this rank. With a null `kind` there is none. */
static void expect_once(const struct phase *phase, int32_t size, const char *kind, int32_t rank)
{
    struct run *run = run_create(size, phase->steps);
    phase_play(run, phase);
    struct trial *trial = trial_create(run, BY_DEFAULT);
    trial_analyse(trial, ANY_ROUNDS);
    g_autofree char *path = NULL;
    close(g_file_open_tmp("simulated-XXXXXX.h5", &path, NULL));
    write_profile(trial, path);
    struct profile_file *file;
    struct analysis analysis;
    assert_int_equal(profile_file_open(path, &file), STATUS_OK);
    unlink(path);
    assert_int_equal(analysis_make(&analysis, file), STATUS_OK);
    const struct finding *first = analysis.count ? analysis.findings : NULL;
    if (g_strcmp0(first ? first->kind->name : NULL, kind) != 0 ||
        (first && rank != ANY_RANK && first->rank != rank))
        fail_msg("pattern %d%s, %u steps on %d ranks: expected %s, but got: %s", phase->pattern,
                 phase->nonblocking ? ", nonblocking" : "", phase->steps, size,
                 kind ? kind : "nothing", first ? first->text : "nothing");
    analysis_clear(&analysis);
    profile_file_close(file);
    trial_destroy(trial);
}

/* In a run that fits its excerpts, and in one that does not. */
static void expect(struct phase phase, const char *kind, int32_t rank)
{
    phase.line = 10;
    phase.work = 1000000;
    phase.noise = 2000;
    phase.cost = phase.cost ? phase.cost : 2000;
    phase.extra = phase.work;
    phase.steps = 300;
    expect_once(&phase, 16, kind, rank);
    phase.steps = 10000;
    expect_once(&phase, 4, kind, rank);
}

static const struct phase exchanges[] = {
    {PATTERN_COLLECTIVE, .collective = LINK_ALL},
    {PATTERN_COLLECTIVE, .collective = LINK_ALL, .nonblocking = true},
    {PATTERN_COLLECTIVE, .collective = LINK_NEIGHBOURS},
    {PATTERN_HALO, .rendezvous = true},
    {PATTERN_SHIFT, .rendezvous = false},
};

static void even_work_is_healthy(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(exchanges); i++)
        expect(exchanges[i], NULL, ANY_RANK);
}

static void one_rank_has_more_work(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(exchanges); i++) {
        struct phase phase = exchanges[i];
        phase.imbalance = IMBALANCE_STATIC;
        phase.culprit = 2;
        expect(phase, "imbalance", 2);
    }
}

static void another_rank_is_late_in_each_step(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(exchanges); i++) {
        struct phase phase = exchanges[i];
        phase.imbalance = IMBALANCE_MOVING;
        expect(phase, "moving_imbalance", ANY_RANK);
    }
}

static void ranks_work_in_turn(void **state)
{
    (void)state;
    expect((struct phase){.pattern = PATTERN_TURNS}, "dependency", ANY_RANK);
    expect((struct phase){.pattern = PATTERN_SWEEP}, "dependency", ANY_RANK);
}

static void the_network_is_slow(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(exchanges); i++) {
        struct phase phase = exchanges[i];
        phase.cost = 1000000;
        expect(phase, "communication", ANY_RANK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_work_is_healthy),
        cmocka_unit_test(one_rank_has_more_work),
        cmocka_unit_test(another_rank_is_late_in_each_step),
        cmocka_unit_test(ranks_work_in_turn),
        cmocka_unit_test(the_network_is_slow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
