/* Past max_rows, the ranks that keep rows fit the limit and are the useful ones. */
#include "reduce/row_choice.h"
#include "tests/unit/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { RANKS = 2000, PATHS = 10 };

static int make_job(void **state)
{
    return synthetic_merge(&(struct synthetic){3, RANKS, PATHS, false}, 0, RANKS,
                           (struct profile **)state);
}

static int free_job(void **state)
{
    profile_destroy(*state);
    return 0;
}

static struct row_choice choose(struct profile *profile, const struct settings *settings)
{
    struct row_choice choice;
    assert_int_equal(row_choice_make(&choice, profile, settings), STATUS_OK);
    return choice;
}

static uint32_t count_kept(const struct row_choice *choice, int32_t first, int32_t end)
{
    uint32_t count = 0;
    for (int32_t rank = first; rank < end; rank++)
        count += row_choice_keeps(choice, rank);
    return count;
}

static void a_warning_starts_one_row_past_the_limit(void **state)
{
    struct profile *profile = *state;
    struct row_choice choice = choose(profile, &(struct settings){.max_rows = RANKS * PATHS});
    assert_int_equal(count_kept(&choice, 0, RANKS), RANKS);
    assert_int_equal(profile->warning_count, 0);
    choose(profile, &(struct settings){.max_rows = RANKS * PATHS - 1});
    assert_int_equal(profile->warning_count, 1);
    assert_non_null(
        strstr(profile->warnings[0].text, "2000 ranks times 10 paths is above max_rows (19999)"));
}

static void the_kept_ranks_fill_most_of_the_limit(void **state)
{
    for (uint64_t rows = 1; rows < RANKS * PATHS; rows += 1 + rows / 8) {
        uint64_t room = rows < PATHS ? 1 : rows / PATHS;
        struct row_choice choice = choose(*state, &(struct settings){.max_rows = rows});
        assert_in_range(count_kept(&choice, 0, RANKS), (room + 1) / 2, room);
        choice = choose(*state, &(struct settings){.max_rows = rows, .report_ranks = "all"});
        assert_int_equal(count_kept(&choice, 0, RANKS), room);
    }
}

static void extreme_named_and_far_ranks_are_kept(void **state)
{
    const struct profile *profile = *state;
    struct row_choice choice =
        choose(*state, &(struct settings){.max_rows = 40 * PATHS, .report_ranks = "1901-1903"});
    assert_true(row_choice_keeps(&choice, 0));
    assert_true(row_choice_keeps(&choice, profile->totals[TOTAL_USEFUL].max_rank));
    assert_true(row_choice_keeps(&choice, profile->totals[TOTAL_USEFUL].min_rank));
    assert_int_equal(count_kept(&choice, 1901, 1904), 3);
    for (int32_t first = 0; first < RANKS; first += 100)
        assert_int_not_equal(count_kept(&choice, first, first + 100), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warning_starts_one_row_past_the_limit),
        cmocka_unit_test(the_kept_ranks_fill_most_of_the_limit),
        cmocka_unit_test(extreme_named_and_far_ranks_are_kept),
    };
    return cmocka_run_group_tests(tests, make_job, free_job);
}
