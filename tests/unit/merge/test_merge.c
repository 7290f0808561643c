/* Merging gives what the ranks' own values imply, in any order and grouping. */
#include "core/hash.h"
#include "core/profile/encoding.h"
#include "reduce/merge.h"
#include "tests/unit/in_one_piece.h"
#include "tests/unit/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdio.h>

enum { TRIALS = 150, MOST_RANKS = 24 };

static uint32_t draw_below(uint64_t *state, uint32_t limit)
{
    *state = hash_add(*state, 1);
    return (uint32_t)(*state % limit);
}

static struct profile *profile_of(const struct synthetic *job, int32_t id)
{
    struct profile *profile;
    struct rank rank;
    assert_int_equal(synthetic_rank(job, id, &profile, &rank), STATUS_OK);
    rank_clear(&rank);
    return profile;
}

static void assert_holds(const struct synthetic *job, uint64_t ranks, const struct profile *profile)
{
    const char *problem = synthetic_check_statistics(job, ranks, profile);
    problem = problem ? problem : synthetic_check_details(job, ranks, profile);
    if (problem)
        fail_msg("seed %d: %s", (int)job->seed, problem);
}

static void pass_through_encoding(struct profile **profile)
{
    struct bytes bytes = {0};
    assert_int_equal(profile_encode(*profile, &bytes), STATUS_OK);
    profile_destroy(*profile);
    assert_int_equal(profile_decode(bytes.data, bytes.size, profile), STATUS_OK);
    bytes_clear(&bytes);
}

/* Joins two of the groups, drawn at random, until one is left. */
static struct profile *merge_at_random(const struct synthetic *job, uint64_t ranks, uint64_t *state)
{
    struct profile *groups[MOST_RANKS + 1] = {profile_create()};
    uint32_t count = 1;
    for (int32_t id = 0; id < MOST_RANKS; id++)
        if (ranks >> id & 1)
            groups[count++] = profile_of(job, id);
    while (count > 1) {
        uint32_t index = draw_below(state, count);
        struct profile *from = groups[index];
        groups[index] = groups[--count];
        if (draw_below(state, 2))
            pass_through_encoding(&from);
        assert_int_equal(profile_merge(groups[draw_below(state, count)], from, NULL), STATUS_OK);
        profile_destroy(from);
    }
    return groups[0];
}

static void any_order_and_grouping_gives_the_same_profile(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        uint64_t state = seed;
        struct synthetic job = {seed, MOST_RANKS, 2 + draw_below(&state, 90), seed % 8 != 0};
        uint64_t ranks = 1 + draw_below(&state, (1U << (1 + seed % MOST_RANKS)) - 1);
        for (int order = 0; order < 3; order++) {
            struct profile *whole = merge_at_random(&job, ranks, &state);
            assert_holds(&job, ranks, whole);
            profile_destroy(whole);
        }
    }
}

static void a_renumbered_rank_has_the_numbers_of_the_whole(void **unused)
{
    (void)unused;
    const struct synthetic job = {7, MOST_RANKS, 80, true};
    uint64_t state = 1;
    struct profile *whole = merge_at_random(&job, (1U << MOST_RANKS) - 1, &state);
    /* It has the same numbers, and takes the ranks a second time for their maps. */
    struct profile *twin = profile_create();
    assert_int_equal(profile_merge(twin, whole, NULL), STATUS_OK);
    for (int32_t id = 0; id < MOST_RANKS; id++) {
        struct profile *own;
        struct rank rank;
        struct profile_map map;
        assert_int_equal(synthetic_rank(&job, id, &own, &rank), STATUS_OK);
        assert_int_equal(profile_merge(twin, own, &map), STATUS_OK);
        assert_int_equal(twin->node_count, whole->node_count);
        assert_int_equal(rank_renumber(&rank, &map, whole), STATUS_OK);
        assert_null(synthetic_check_rank(&job, whole, &rank));
        profile_map_clear(&map);
        profile_destroy(own);
        rank_clear(&rank);
    }
    profile_destroy(twin);
    profile_destroy(whole);
}

static struct profile *flood_of_warnings(int32_t id)
{
    struct profile *profile = profile_create();
    char text[64];
    struct warning warning = {.text = text, .rank_count = 1, .ranks = {id}};
    for (int i = 0; i < ALIKE_WARNING_LIMIT; i++) {
        snprintf(text, sizeof text, "region ended twice: %03d", i * (id + 1));
        assert_int_equal(profile_add_warning(profile, &warning), STATUS_OK);
    }
    return profile;
}

static void the_same_warnings_survive_a_flood_in_any_order(void **unused)
{
    (void)unused;
    struct profile *wholes[2] = {profile_create(), profile_create()};
    for (int32_t id = 0; id < 2 * 6; id++) {
        struct profile *part = flood_of_warnings(id < 6 ? id : 11 - id);
        assert_int_equal(profile_merge(wholes[id / 6], part, NULL), STATUS_OK);
        profile_destroy(part);
    }
    assert_int_equal(wholes[0]->warning_count, ALIKE_WARNING_LIMIT + 1);
    assert_int_equal(wholes[1]->warning_count, ALIKE_WARNING_LIMIT + 1);
    assert_string_equal(wholes[0]->warnings[12].text, "region ended twice: 012");
    assert_int_equal(wholes[0]->warnings[12].rank_count, 5);
    for (uint32_t i = 0; i <= ALIKE_WARNING_LIMIT; i++) {
        const struct warning *a = &wholes[0]->warnings[i], *b = &wholes[1]->warnings[i];
        assert_string_equal(a->text, b->text);
        assert_int_equal(a->rank_count, b->rank_count);
        assert_memory_equal(a->ranks, b->ranks, sizeof a->ranks);
    }
    profile_destroy(wholes[0]);
    profile_destroy(wholes[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_and_grouping_gives_the_same_profile),
        cmocka_unit_test(a_renumbered_rank_has_the_numbers_of_the_whole),
        cmocka_unit_test(the_same_warnings_survive_a_flood_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
