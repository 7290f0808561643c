/* Verdicts and groups for states, and sizes of job, that are hard to stage with real ranks. */
#include "tools/recover/deadlock.h"
#include "tools/recover/whereabouts.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SECOND UINT64_C(1000000000)

static struct survey survey;

static int forget(void **state)
{
    (void)state;
    g_clear_pointer(&survey.profile, profile_destroy);
    g_clear_pointer(&survey.sightings, g_array_unref);
    g_clear_pointer(&survey.ranks, g_array_unref);
    return 0;
}

static void start(uint32_t job_size)
{
    forget(NULL);
    survey.profile = profile_create();
    survey.profile->job_size = job_size;
    survey.sightings = g_array_new(FALSE, FALSE, sizeof(struct sighting));
    survey.ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
}

/* The next rank has been in `call` for 10 s; or outside MPI, if that is null. */
static struct sighting *add(const char *call, int32_t peer)
{
    struct node node = {.parent = NONE, .site = NONE, .kind = NODE_MPI, .name = call};
    struct sighting sighting = {
        .rank = (int32_t)survey.sightings->len,
        .activity = call ? ACTIVITY_CALL : ACTIVITY_OUTSIDE,
        .position = {.node = call ? profile_add_node(survey.profile, &node) : NONE,
                     .peer = peer,
                     .tag = 7,
                     .nanoseconds = 10 * SECOND},
        .date = 1000 * SECOND};
    g_array_append_val(survey.sightings, sighting);
    return &g_array_index(survey.sightings, struct sighting, sighting.rank);
}

static void assert_knot(enum knot_kind kind, unsigned links, bool certain)
{
    struct knot knot = deadlock_find(&survey, SECOND);
    assert_int_equal(knot.kind, kind);
    assert_int_equal(knot.links->len, links);
    assert_int_equal(knot.certain, certain);
    g_ptr_array_unref(knot.links);
}

static void a_cycle_leaves_out_those_that_wait_behind_it(void **state)
{
    (void)state;
    start(5);
    add("MPI_Recv", 1);
    add("MPI_Ssend", 2);
    add("MPI_Send", 1);
    add(NULL, PEER_UNKNOWN);
    assert_knot(KNOT_CYCLE, 2, true);
}

static void a_cycle_is_only_probable_if_it_may_yet_end(void **state)
{
    (void)state;
    start(2);
    add("MPI_Recv", 1);
    add("MPI_Send", 0);
    assert_knot(KNOT_CYCLE, 2, false);
    start(2);
    add("MPI_Recv", 1);
    add("MPI_Recv", 0)->threaded = true;
    assert_knot(KNOT_CYCLE, 2, false);
}

static void waits_must_be_long_and_at_the_same_time(void **state)
{
    (void)state;
    start(2);
    add("MPI_Recv", 1);
    add("MPI_Recv", 0)->position.nanoseconds = SECOND - 1;
    assert_knot(KNOT_NONE, 0, false);
    start(2);
    add("MPI_Recv", 1);
    add("MPI_Recv", 0)->date -= 60 * SECOND;
    assert_knot(KNOT_NONE, 0, false);
}

static void a_collective_closes_a_cycle_only_if_no_rank_can_release_it(void **state)
{
    (void)state;
    start(3);
    add("MPI_Recv", 1);
    add("MPI_Bcast", 0);
    assert_knot(KNOT_NONE, 0, false);
    add(NULL, PEER_UNKNOWN);
    assert_knot(KNOT_LAGGARD, 1, false);
    g_array_set_size(survey.sightings, 2);
    add("MPI_Bcast", 0);
    assert_knot(KNOT_CYCLE, 2, false);
}

static void the_seconds_after_a_crash_are_no_deadlock(void **state)
{
    (void)state;
    start(2);
    add("MPI_Send", 1)->position.nanoseconds = 2 * SECOND;
    add("MPI_Send", 0)->assumed = 10 * SECOND;
    assert_knot(KNOT_NONE, 0, false);
    g_array_index(survey.sightings, struct sighting, 0).position.nanoseconds = 10 * SECOND;
    assert_knot(KNOT_CYCLE, 2, false);
}

static void other_ways_to_stand_still(void **state)
{
    (void)state;
    start(2);
    add("MPI_Recv", PEER_ANY);
    add("MPI_Waitall", PEER_UNKNOWN);
    assert_knot(KNOT_STANDSTILL, 0, false);
    start(2);
    add("MPI_Barrier", PEER_UNKNOWN);
    add("MPI_File_write", PEER_UNKNOWN);
    assert_knot(KNOT_NONE, 0, false);
    start(2);
    add("MPI_Recv", 1);
    add(NULL, PEER_UNKNOWN)->life = LIFE_ENDED;
    assert_knot(KNOT_DEAD_END, 2, true);
}

static void a_large_ring_takes_a_few_lines(void **state)
{
    (void)state;
    enum { RANKS = 100000 };
    start(RANKS);
    for (int32_t rank = 0; rank < RANKS; rank++)
        add("MPI_Recv", (rank + RANKS - 1) % RANKS);
    g_autofree char *text = NULL;
    size_t size;
    struct page page = {.out = open_memstream(&text, &size)};
    whereabouts_print_knot(&survey, SECOND, false, &page);
    whereabouts_print_groups(&survey, false, &page);
    fclose(page.out);
    assert_non_null(
        strstr(text, "Deadlock for 10.0 s, in a cycle of 100,000 ranks: 0 -> 99999 ->"));
    assert_non_null(strstr(text, "\n0-99999  running  10.0 s  MPI_Recv  rank-1    7  -\n"));
    assert_true(size < 1000);
}

static void missing_ranks_are_ranges(void **state)
{
    (void)state;
    start(INT32_MAX);
    g_array_append_vals(survey.ranks, (int32_t[]){1, 2, 5}, 3);
    g_autoptr(GString) label = g_string_new(NULL);
    survey_label_missing(label, &survey);
    assert_string_equal(label->str, "ranks 0,3-4,6-2147483646");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_leaves_out_those_that_wait_behind_it),
        cmocka_unit_test(a_cycle_is_only_probable_if_it_may_yet_end),
        cmocka_unit_test(waits_must_be_long_and_at_the_same_time),
        cmocka_unit_test(a_collective_closes_a_cycle_only_if_no_rank_can_release_it),
        cmocka_unit_test(the_seconds_after_a_crash_are_no_deadlock),
        cmocka_unit_test(other_ways_to_stand_still),
        cmocka_unit_test(a_large_ring_takes_a_few_lines),
        cmocka_unit_test(missing_ranks_are_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
