/* Which overflow node takes each kind of path, and what it adds up to. */
#include "core/array.h"
#include "core/profile/accumulate.h"
#include "reduce/overflow.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct {
    uint32_t parent;
    enum node_kind kind;
    uint64_t time, self_time;
} paths[] = {{NONE, NODE_REGION, 100, 70}, {0, NODE_CALL, 30, 30},     {1, NODE_DEVICE, 5000, 4000},
             {2, NODE_DEVICE, 1000, 1000}, {0, NODE_DEVICE, 700, 700}, {NONE, NODE_INTERVAL, 9, 0}};

/* Each rank has the paths under a name of its own, and there is room only for those of rank 0. */
static void absorb(struct profile **whole, int32_t id, struct rank *rank)
{
    struct profile *part = profile_create();
    part->job_size = 3;
    profile_set_fact(part, &(struct fact){.scope = FACT_SETTING, .key = "max_nodes", .text = "6"});
    *rank = (struct rank){.id = id,
                          .has_rows = true,
                          .rows = array_create(COUNT_OF(paths), sizeof(struct row)),
                          .row_count = COUNT_OF(paths),
                          .columns = array_create(BUILT_IN_METRICS, sizeof(struct column)),
                          .column_count = BUILT_IN_METRICS};
    for (int metric = 0; metric < BUILT_IN_METRICS; metric++)
        rank->columns[metric] =
            (struct column){true, array_create(COUNT_OF(paths), sizeof(uint64_t))};
    for (uint32_t i = 0; i < COUNT_OF(paths); i++) {
        rank->rows[i].node =
            profile_add_node(part, &(struct node){.name = (char[]){(char)('a' + id), 0},
                                                  .parent = paths[i].parent,
                                                  .site = NONE,
                                                  .kind = paths[i].kind});
        rank->columns[METRIC_CALLS].values[i] = 1;
        rank->columns[METRIC_TIME].values[i] = paths[i].time * (uint64_t)id;
        rank->columns[METRIC_SELF_TIME].values[i] = paths[i].self_time * (uint64_t)id;
    }
    assert_int_equal(rank_summarize(rank, part), STATUS_OK);
    assert_int_equal(profile_absorb_rank(whole, part, rank), STATUS_OK);
}

/* The values are those of rank 1. Rank 2, whose rows are given, has twice the times. */
static void assert_overflow(const struct profile *whole, const struct rank *last, uint32_t row,
                            enum node_kind kind, uint64_t calls, uint64_t time)
{
    uint32_t node = last->rows[row].node;
    assert_int_equal(node, overflows_of(whole).nodes[kind]);
    assert_int_equal(whole->nodes[node].ranks_present, 2);
    assert_int_equal(rank_value(last, METRIC_CALLS, row), calls);
    assert_int_equal(rank_value(last, METRIC_TIME, row), 2 * time);
    struct spread spread = profile_spread(whole, METRIC_TIME, node);
    assert_true(spread.sum == 3 * (uint128)time && spread.max == 2 * time && spread.max_rank == 2);
    assert_true(spread.min == 0 && spread.min_rank == 0);
}

static void a_devices_time_is_folded_apart_from_the_hosts(void **state)
{
    (void)state;
    struct profile *whole = profile_create();
    struct rank rank = {0};
    for (int32_t id = 0; id < 3; id++) {
        rank_clear(&rank);
        absorb(&whole, id, &rank);
    }
    assert_int_equal(rank.row_count, 3);
    assert_overflow(whole, &rank, 0, NODE_OVERFLOW, 2, 100);
    assert_overflow(whole, &rank, 1, NODE_DEVICE, 3, 5700);
    assert_overflow(whole, &rank, 2, NODE_INTERVAL, 1, 9);
    assert_int_equal(rank_value(&rank, METRIC_SELF_TIME, 0), 2 * 100);
    assert_int_equal(rank_value(&rank, METRIC_SELF_TIME, 1), 2 * 5700);
    rank_clear(&rank);
    profile_destroy(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_devices_time_is_folded_apart_from_the_hosts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
