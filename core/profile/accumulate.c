#include "core/profile/accumulate.h"

#include "core/array.h"

#include <stdlib.h>

void profile_forget_ranks(struct profile *profile)
{
    profile->rank_count = profile->finished_count = 0;
    profile_drop_node_values(profile);
    for (uint32_t i = 0; i < profile->node_count; i++)
        profile->nodes[i].ranks_present = 0;
    for (uint32_t i = 0; i < profile->metric_count; i++)
        profile->metrics[i].ranks = 0;
}

/* One rank on its way into a profile. */
struct adding {
    const struct rank *rank;
    const struct folding *folding;
    struct profile *profile;
    uint64_t *by_node; /* room for one value a node; null where each row alone makes its node */
};

static uint32_t target_of(const struct adding *adding, uint32_t row)
{
    uint32_t node = adding->rank->rows[row].node;
    return adding->folding ? adding->folding->targets[node] : node;
}

static void add_presence(const struct adding *adding)
{
    struct profile *profile = adding->profile;
    for (uint32_t row = 0; row < adding->rank->row_count; row++) {
        uint32_t node = target_of(adding, row);
        if (node != NONE && !(adding->by_node && adding->by_node[node]++))
            profile->nodes[node].ranks_present++;
    }
}

static bool set_values(const struct adding *adding, uint32_t index, const uint64_t *values)
{
    const struct rank *rank = adding->rank;
    for (uint32_t row = 0; values && row < rank->row_count; row++)
        if (values[row] && !profile_set_spread(adding->profile, index, rank->rows[row].node,
                                               spread_of(values[row], rank->id)))
            return false;
    return true;
}

static void fold_values(const struct adding *adding, enum metric_rule rule, const uint64_t *values)
{
    memset(adding->by_node, 0, adding->profile->node_count * sizeof *adding->by_node);
    for (uint32_t row = 0; values && row < adding->rank->row_count; row++) {
        uint32_t node = target_of(adding, row);
        if (node == NONE)
            continue;
        bool outermost =
            !adding->folding || adding->folding->outermost[adding->rank->rows[row].node];
        uint128 total = metric_fold(rule, adding->by_node[node], values[row], outermost);
        adding->by_node[node] = total < UINT64_MAX ? (uint64_t)total : UINT64_MAX;
    }
}

/* Visits every node, since the rank counts as zero where it has no row. */
static bool join_values(const struct adding *adding, uint32_t index, const uint64_t *values)
{
    const struct metric *metric = &adding->profile->metrics[index];
    if (!values && !packed_has_values(&metric->spreads))
        return true;
    fold_values(adding, metric->rule, values);
    for (uint32_t node = 0; node < adding->profile->node_count; node++) {
        struct spread own = spread_of(adding->by_node[node], adding->rank->id);
        if (!profile_set_spread(adding->profile, index, node,
                                spread_join(metric_spread(metric, node), metric->ranks, own, 1)))
            return false;
    }
    return true;
}

static bool add_metric(const struct adding *adding, uint32_t index)
{
    const struct rank *rank = adding->rank;
    struct metric *metric = &adding->profile->metrics[index];
    struct column column = index < rank->column_count ? rank->columns[index] : (struct column){0};
    if (metric->optional && !column.measured)
        return true;
    bool added = adding->by_node ? join_values(adding, index, column.values)
                                 : set_values(adding, index, column.values);
    if (!metric->ranks++)
        metric->first_rank = rank->id;
    return added;
}

static void add_totals(const struct rank *rank, struct profile *profile)
{
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        profile->totals[i] = spread_join(profile->totals[i], profile->rank_count,
                                         spread_of(rank->totals[i], rank->id), 1);
    if (!profile->rank_count++)
        profile->first_rank = rank->id;
    profile->finished_count += rank->finished;
}

enum status rank_accumulate_values(const struct rank *rank, const struct folding *folding,
                                   struct profile *profile)
{
    struct adding adding = {rank, folding, profile, NULL};
    if (folding || profile->rank_count) {
        adding.by_node = array_create(profile->node_count, sizeof *adding.by_node);
        if (!adding.by_node)
            return status_no_memory();
    }
    add_presence(&adding);
    bool added = true;
    for (uint32_t metric = 0; added && metric < profile->metric_count; metric++)
        added = add_metric(&adding, metric);
    free(adding.by_node);
    add_totals(rank, profile);
    return added ? STATUS_OK : status_no_memory();
}

enum status rank_accumulate(const struct rank *rank, struct profile *profile)
{
    for (uint32_t row = 0; row < rank->row_count; row++)
        if (!profile_add_visits(profile, rank->rows[row].node, rank_visits(rank, row)))
            return status_no_memory();
    return rank_accumulate_values(rank, NULL, profile);
}

enum status rank_summarize(const struct rank *rank, struct profile *profile)
{
    for (uint32_t module = 0; module < profile->module_count; module++)
        profile->modules[module].rank = rank->id;
    return rank_accumulate_values(rank, NULL, profile);
}
