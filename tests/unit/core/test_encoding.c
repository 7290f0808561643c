/* What is encoded comes back, and bytes that break a rule are refused. */
#include "core/profile/encoding.h"
#include "tests/unit/in_one_piece.h"
#include "tests/unit/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>

static const struct synthetic job = {2, 4, 60, true};

struct sample {
    struct profile *profile;
    struct rank rank;
    struct bytes bytes;
};

static struct sample make_sample(void)
{
    struct sample sample = {0};
    assert_int_equal(synthetic_rank(&job, 3, &sample.profile, &sample.rank), STATUS_OK);
    return sample;
}

static void clear_sample(struct sample *sample)
{
    profile_destroy(sample->profile);
    rank_clear(&sample->rank);
    bytes_clear(&sample->bytes);
}

static void numbers_come_back_at_every_length(void **unused)
{
    (void)unused;
    struct bytes bytes = {0};
    for (unsigned bits = 0; bits < 64; bits++) {
        put_number(&bytes, UINT64_MAX >> bits);
        put_signed(&bytes, INT64_MIN >> bits);
        put_wide(&bytes, (uint128)UINT64_MAX << bits);
        put_real(&bytes, 1.0 / (bits + 1));
    }
    struct cursor cursor = cursor_over(bytes.data, bytes.size);
    for (unsigned bits = 0; bits < 64; bits++) {
        assert_true(take_number(&cursor) == UINT64_MAX >> bits);
        assert_true(take_signed(&cursor) == INT64_MIN >> bits);
        assert_true(take_wide(&cursor) == (uint128)UINT64_MAX << bits);
        assert_true(take_real(&cursor) == 1.0 / (bits + 1));
    }
    assert_true(cursor.next == cursor.end && !cursor.failed);
    bytes_clear(&bytes);
}

static void a_count_cannot_promise_more_than_is_there(void **unused)
{
    (void)unused;
    struct cursor enough = cursor_over("\2wxyz", 5), short_of_one = cursor_over("\2xyz", 4);
    assert_int_equal(take_count(&enough, 2), 2);
    assert_int_equal(take_count(&short_of_one, 2), 0);
    assert_true(short_of_one.failed);
}

static void a_rank_and_its_profile_come_back(void **unused)
{
    (void)unused;
    struct sample sample = make_sample(), copy = {0};
    struct site site = {NONE, 0, UINT64_MAX, "solve\xff", "solve.c", .line = 12};
    uint32_t index = profile_add_resolved_site(sample.profile, &site);
    assert_int_equal(profile_encode(sample.profile, &copy.bytes), STATUS_OK);
    assert_int_equal(profile_decode(copy.bytes.data, copy.bytes.size, &copy.profile), STATUS_OK);
    assert_int_equal(rank_encode(&sample.rank, &copy.bytes), STATUS_OK);
    assert_int_equal(rank_decode(copy.bytes.data, copy.bytes.size, copy.profile, &copy.rank),
                     STATUS_OK);
    clear_sample(&sample);

    assert_null(synthetic_check_statistics(&job, 1U << 3, copy.profile));
    assert_null(synthetic_check_details(&job, 1U << 3, copy.profile));
    assert_null(synthetic_check_rank(&job, copy.profile, &copy.rank));
    assert_int_equal(profile_find_site(copy.profile, &site), index);
    assert_string_equal(copy.profile->sites[index].function, site.function);
    assert_string_equal(copy.profile->sites[index].file, site.file);
    assert_int_equal(copy.profile->sites[index].line, site.line);
    clear_sample(&copy);
}

static void every_cut_and_any_surplus_is_refused(void **unused)
{
    (void)unused;
    struct sample sample = make_sample();
    struct bytes *bytes = &sample.bytes;
    struct profile *profile;
    assert_int_equal(profile_encode(sample.profile, bytes), STATUS_OK);
    put_number(bytes, 0);
    for (size_t size = 0; size <= bytes->size; size += size + 2 == bytes->size ? 2 : 1)
        assert_int_equal(profile_decode(bytes->data, size, &profile), STATUS_BAD_DATA);
    assert_int_equal(rank_encode(&sample.rank, bytes), STATUS_OK);
    put_number(bytes, 0);
    for (size_t size = 0; size <= bytes->size; size += size + 2 == bytes->size ? 2 : 1)
        assert_int_equal(rank_decode(bytes->data, size, sample.profile, &sample.rank),
                         STATUS_BAD_DATA);
    clear_sample(&sample);
}

/* False when there are no more rules. */
static bool break_profile(struct profile *profile, int rule)
{
    struct node *nodes = profile->nodes;
    switch (rule) {
    case 0:
        nodes[1].parent = 1;
        break;
    case 1:
        nodes[1].site = profile->site_count;
        break;
    case 2:
        nodes[1].kind = NODE_KIND_COUNT;
        break;
    case 3:
        nodes[0].kind = NODE_COMMUNICATOR;
        break;
    case 4:
        nodes[0].ranks_present = 2;
        break;
    case 5:
        assert_true(profile_set_visits(profile, 0, (struct visits){.count = 1, .squares = NAN}));
        break;
    case 6:
        profile->sites[0].caller = 0;
        break;
    case 7:
        profile->sites[0].module = 1;
        break;
    case 8:
        profile->sites[1] = profile->sites[0];
        break;
    case 9:
        profile->metrics[METRIC_TIME].name = "calls";
        break;
    case 10:
        profile->finished_count = 2;
        break;
    case 11:
        profile->first_rank = 4;
        break;
    default:
        return false;
    }
    return true;
}

static void a_profile_that_breaks_a_rule_is_refused(void **unused)
{
    (void)unused;
    for (int rule = 0, broken = true; broken; rule++) {
        struct sample sample = make_sample();
        struct profile *copy;
        broken = break_profile(sample.profile, rule);
        assert_int_equal(profile_encode(sample.profile, &sample.bytes), STATUS_OK);
        assert_int_equal(profile_decode(sample.bytes.data, sample.bytes.size, &copy),
                         broken ? STATUS_BAD_DATA : STATUS_OK);
        profile_destroy(copy);
        clear_sample(&sample);
    }
}

static bool break_rank(struct rank *rank, int rule)
{
    switch (rule) {
    case 0:
        rank->id = 4;
        break;
    case 1:
        rank->id = -1;
        break;
    case 2:
        rank->rows[1].node = rank->row_count;
        break;
    case 3:
        rank->rows[1].node = rank->rows[0].node;
        break;
    case 4:
        rank->messages[1].to = 4;
        break;
    case 5:
        rank->messages[1].to = rank->messages[0].to;
        break;
    case 6:
        rank->positions[0].node = rank->row_count;
        break;
    default:
        return false;
    }
    return true;
}

static void a_rank_that_breaks_a_rule_is_refused(void **unused)
{
    (void)unused;
    for (int rule = 0, broken = true; broken; rule++) {
        struct sample sample = make_sample();
        broken = break_rank(&sample.rank, rule);
        assert_int_equal(rank_encode(&sample.rank, &sample.bytes), STATUS_OK);
        assert_int_equal(
            rank_decode(sample.bytes.data, sample.bytes.size, sample.profile, &sample.rank),
            broken ? STATUS_BAD_DATA : STATUS_OK);
        clear_sample(&sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_come_back_at_every_length),
        cmocka_unit_test(a_count_cannot_promise_more_than_is_there),
        cmocka_unit_test(a_rank_and_its_profile_come_back),
        cmocka_unit_test(every_cut_and_any_surplus_is_refused),
        cmocka_unit_test(a_profile_that_breaks_a_rule_is_refused),
        cmocka_unit_test(a_rank_that_breaks_a_rule_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
