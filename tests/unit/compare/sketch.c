#include "tests/unit/compare/sketch.h"

#include "core/profile/first_release.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <string.h>

static uint32_t metric_of_all_ranks(struct profile *profile, enum metric_role role)
{
    struct metric model = metric_of_role(role, NULL);
    model.optional = false;
    return profile_add_metric(profile, model);
}

static struct spread spread_over(uint32_t ranks, double each, double extra)
{
    struct spread spread = spread_of((uint64_t)(each + (ranks == 1 ? extra : 0)), 0);
    for (uint32_t rank = 1; rank < ranks; rank++) {
        uint64_t value = (uint64_t)(each + (rank == ranks - 1 ? extra : 0));
        spread = spread_join(spread, rank, spread_of(value, (int32_t)rank), 1);
    }
    return spread;
}

static void set(struct profile *profile, uint32_t metric, uint32_t node, double each, double extra)
{
    assert_true(
        profile_set_spread(profile, metric, node, spread_over(profile->rank_count, each, extra)));
    profile->metrics[metric].ranks = profile->rank_count;
}

static void add_node(struct profile *profile, const struct sketch *sketch, uint32_t index)
{
    const struct sketch_node *from = &sketch->nodes[index];
    struct node node = {.parent = NONE, .site = NONE, .name = from->name};
    node.kind = from->samples                         ? NODE_SAMPLE
                : strncmp(from->name, "MPI_", 4) == 0 ? NODE_MPI
                                                      : from->kind;
    for (uint32_t i = 0; from->parent && i < index; i++)
        if (strcmp(sketch->nodes[i].name, from->parent) == 0)
            node.parent = i;
    if (node.kind == NODE_MPI) {
        const char *program = sketch->program ? sketch->program : "app";
        struct site site = {
            .module = profile_add_module(profile, program, sketch->build ? sketch->build : "b1"),
            .caller = NONE,
            .offset = from->offset ? from->offset : from->line};
        node.site = profile_add_site(profile, &site);
        struct site *added = &profile->sites[node.site];
        added->function = from->function ? from->function : from->line ? "main" : "";
        added->file = from->file ? from->file : from->line ? "src/app.c" : "";
        added->line = from->line;
    }
    if (from->module)
        node.site = profile_add_site(
            profile, &(struct site){.module = profile_add_module(profile, from->module, ""),
                                    .caller = NONE,
                                    .offset = index});
    assert_int_equal(profile_add_node(profile, &node), index);
    profile->nodes[index].ranks_present = from->last_rank_only ? 1 : sketch->ranks;
}

static void set_visits(struct profile *profile, uint32_t node, const struct sketch_node *from)
{
    uint64_t count = from->calls * profile->rank_count;
    double deviation = from->deviation * MILLISECOND;
    struct visits visits = {.sum = profile_spread(profile, METRIC_SELF_TIME, node).sum,
                            .count = count,
                            .min = (uint64_t)(from->shortest * MILLISECOND),
                            .max = UINT32_MAX,
                            .squares = deviation * deviation * (double)count};
    if (from->shortest > 0 || deviation > 0)
        assert_true(profile_set_visits(profile, node, visits));
}

static void set_on_first_rank(struct profile *profile, enum metric_role role, uint32_t node,
                              double milliseconds)
{
    uint32_t metric = metric_of_all_ranks(profile, role);
    struct spread spread = spread_of((uint64_t)(milliseconds * MILLISECOND), 0);
    assert_true(profile_set_spread(profile, metric, node, spread));
    profile->metrics[metric].ranks = profile->rank_count;
}

static void set_waiting(struct profile *profile, uint32_t node, const struct sketch_node *from)
{
    set(profile, metric_of_all_ranks(profile, ROLE_WAIT_TIME), node, from->wait * MILLISECOND, 0);
    set(profile, metric_of_all_ranks(profile, ROLE_WAIT_ERROR), node,
        from->wait_error * MILLISECOND, 0);
    set_on_first_rank(profile, ROLE_CAUSED_WAIT, node, from->caused);
    set_on_first_rank(profile, ROLE_CRITICAL_TIME, node, from->critical);
    set_on_first_rank(profile, ROLE_CRITICAL_BEFORE, node, from->critical_before);
}

/* Children come after their parents, so from the end each node's total is known in time. */
static void set_values(struct profile *profile, const struct sketch *sketch)
{
    double times[COUNT_OF(sketch->nodes)] = {0}, extras[COUNT_OF(sketch->nodes)] = {0};
    uint64_t samples[COUNT_OF(sketch->nodes)] = {0};
    double totals[2][2] = {{sketch->outside * MILLISECOND, 0}, {0, 0}};
    for (uint32_t i = profile->node_count; i-- > 0;) {
        const struct sketch_node *from = &sketch->nodes[i];
        const struct node *node = &profile->nodes[i];
        double time = from->time * MILLISECOND, extra = from->extra * MILLISECOND;
        times[i] += time;
        extras[i] += extra;
        samples[i] += from->samples;
        bool on_host = node->kind != NODE_DEVICE;
        if (on_host && node->parent != NONE &&
            !from->samples == !sketch->nodes[node->parent].samples) {
            times[node->parent] += times[i];
            extras[node->parent] += extras[i];
            samples[node->parent] += samples[i];
        }
        if (from->samples) {
            set(profile, metric_of_all_ranks(profile, ROLE_SAMPLES), i, (double)samples[i], 0);
            set(profile, metric_of_all_ranks(profile, ROLE_SAMPLE_TIME), i, times[i], extras[i]);
            continue;
        }
        set(profile, METRIC_CALLS, i, (double)from->calls, 0);
        set(profile, METRIC_BYTES_SENT, i, (double)from->bytes, 0);
        set(profile, METRIC_TIME_BEFORE, i, from->before * MILLISECOND,
            from->before_extra * MILLISECOND);
        set(profile, METRIC_SELF_TIME, i, time, extra);
        set(profile, METRIC_MAIN_TIME, i, times[i], extras[i]);
        set_visits(profile, i, from);
        if (sketch->measured)
            set_waiting(profile, i, from);
        if (on_host && strcmp(from->name, "MPI_Init") != 0 &&
            strcmp(from->name, "MPI_Session_init") != 0) {
            totals[node->kind == NODE_MPI][0] += time;
            totals[node->kind == NODE_MPI][1] += extra;
        }
    }
    profile->totals[TOTAL_USEFUL] = spread_over(sketch->ranks, totals[0][0], totals[0][1]);
    profile->totals[TOTAL_MPI] = spread_over(sketch->ranks, totals[1][0], totals[1][1]);
    profile->totals[TOTAL_RUN] =
        spread_over(sketch->ranks, totals[0][0] + totals[1][0], totals[0][1] + totals[1][1]);
}

struct profile *sketch_profile(const struct sketch *sketch)
{
    struct profile *profile = profile_create();
    assert_non_null(profile);
    profile->job_size = profile->rank_count = profile->finished_count = sketch->ranks;
    struct fact program = {.key = "program", .text = sketch->program ? sketch->program : "app"};
    assert_int_equal(profile_set_fact(profile, &program), STATUS_OK);
    for (uint32_t i = 0; i < COUNT_OF(sketch->nodes) && sketch->nodes[i].name; i++)
        add_node(profile, sketch, i);
    profile_supply_meaning(profile);
    set_values(profile, sketch);
    return profile;
}
