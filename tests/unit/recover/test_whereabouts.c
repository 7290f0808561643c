/* Verdicts and groups for states, and sizes of job, that are hard to stage with real ranks. */
#include "core/profile/accumulate.h"
#include "core/profile/encoding.h"
#include "core/profile/first_release.h"
#include "io/spool/spool.h"
#include "tools/recover/deadlock.h"
#include "tools/recover/whereabouts.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <unistd.h>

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
    profile_supply_meaning(survey.profile);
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
    profile_supply_meaning(survey.profile);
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

static void only_a_call_that_needs_its_peer_makes_a_cycle_certain(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        bool certain;
    } calls[] = {
        {"MPI_Send_c", true},     {"MPI_Rsend", true},          {"MPI_Recv_c", true},
        {"MPI_Probe", true},      {"MPI_Mprobe", true},         {"MPI_Bsend", false},
        {"MPI_Bsend_c", false},   {"MPI_Mrecv", false},         {"MPI_Sendrecv_replace", false},
        {"MPI_Send_init", false}, {"MPI_Recv_init", false},     {"MPI_Wait", false},
        {"MPI_Put", false},       {"MPI_Get_accumulate", false}};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        start(2);
        add(calls[i].name, 1);
        add(calls[i].name, 0);
        assert_knot(KNOT_CYCLE, 2, calls[i].certain);
    }
}

static void every_collective_and_no_local_call_waits_for_the_other_ranks(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        bool collective;
    } calls[] = {{"MPI_Cart_create", true},        {"MPI_Dist_graph_create_adjacent", true},
                 {"MPI_Comm_split_type", true},    {"MPI_Intercomm_merge", true},
                 {"MPI_Allreduce_c", true},        {"MPI_Reduce_local", false},
                 {"MPI_Comm_create_keyval", false}};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        start(2);
        add("MPI_Recv", 1);
        add(calls[i].name, PEER_UNKNOWN);
        assert_knot(calls[i].collective ? KNOT_CYCLE : KNOT_STANDSTILL, calls[i].collective ? 2 : 0,
                    false);
    }
}

/* Of one rank, whose second thread is in a call with a node of this kind. */
static void write_spool(const char *path, enum node_kind kind)
{
    struct profile *profile = profile_create();
    profile->job_size = 1;
    profile_add_node(profile,
                     &(struct node){.parent = NONE, .site = NONE, .kind = kind, .name = "x"});
    struct position position = {.thread = 1, .in_call = true};
    const struct rank rank = {.positions = &position, .position_count = 1};
    struct spool_writer *writer;
    struct bytes bytes = {0};
    assert_int_equal(rank_summarize(&rank, profile), STATUS_OK);
    assert_int_equal(rank_encode(&rank, &bytes), STATUS_OK);
    assert_int_equal(spool_create(path, false, &writer), STATUS_OK);
    assert_int_equal(profile_encode_pieces(profile, spool_put, writer), STATUS_OK);
    assert_int_equal(spool_put(writer, bytes.data, bytes.size), STATUS_OK);
    assert_int_equal(spool_commit(writer), STATUS_OK);
    spool_writer_destroy(writer);
    bytes_clear(&bytes);
    profile_destroy(profile);
}

static void a_thread_in_another_runtimes_call_is_outside_mpi(void **state)
{
    (void)state;
    static const enum node_kind kinds[] = {NODE_MPI, NODE_OVERFLOW, NODE_CALL};
    g_autofree char *path = NULL;
    close(g_file_open_tmp("spool-XXXXXX", &path, NULL));
    survey.state = JOB_RUNNING;
    survey.complaints = g_ptr_array_new();
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        start(1);
        g_clear_pointer(&survey.profile, profile_destroy);
        write_spool(path, kinds[i]);
        assert_int_equal(survey_take(&survey, path, NULL), STATUS_OK);
        const struct sighting *seen = &g_array_index(survey.sightings, struct sighting, 1);
        assert_int_equal(seen->activity, kinds[i] == NODE_CALL ? ACTIVITY_OUTSIDE : ACTIVITY_CALL);
        assert_int_equal(seen->threaded, kinds[i] != NODE_CALL);
    }
    g_clear_pointer(&survey.complaints, g_ptr_array_unref);
    unlink(path);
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
        cmocka_unit_test(only_a_call_that_needs_its_peer_makes_a_cycle_certain),
        cmocka_unit_test(every_collective_and_no_local_call_waits_for_the_other_ranks),
        cmocka_unit_test(a_thread_in_another_runtimes_call_is_outside_mpi),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
