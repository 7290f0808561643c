#include "tools/analysis/groups.h"

#include "io/text/progress.h"
#include "tools/analysis/tree.h"

#include <glib.h>
#include <string.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

static enum status assign_nodes(struct groups *groups, const struct profile *profile,
                                enum group_key key, const bool *chosen)
{
    profile_borrow_text(groups->profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        bool wanted = key == GROUP_BY_SITE ? node->kind == NODE_MPI : node_kind_in_tree(node->kind);
        groups->group_of[i] = NONE;
        if (!wanted || !node->ranks_present || (chosen && !chosen[i]))
            continue;
        groups->group_of[i] = profile_add_node(
            groups->profile, &(struct node){.parent = NONE,
                                            .site = key == GROUP_BY_SITE ? node->site : NONE,
                                            .kind = node->kind,
                                            .classes = node->classes,
                                            .name = node->name});
        if (groups->group_of[i] == NONE)
            return status_no_memory();
    }
    return STATUS_OK;
}

/* Walks the tree, counting how many nodes of each group are on the current path. */
static void mark_outermost(struct groups *groups, const struct profile *profile)
{
    struct children children = children_of(profile);
    g_autofree uint32_t *open = g_new0(uint32_t, groups->profile->node_count + 1);
    bool entering = true;
    for (uint32_t node = children.first_root; node != NONE;) {
        uint32_t group = MIN(groups->group_of[node], groups->profile->node_count);
        if (entering)
            groups->outermost[node] = open[group]++ == 0;
        if (entering && children.first[node] != NONE) {
            node = children.first[node];
            continue;
        }
        open[group]--;
        entering = children.next[node] != NONE;
        node = entering ? children.next[node] : profile->nodes[node].parent;
    }
    children_clear(&children);
}

static enum status add_node(struct groups *groups, const struct profile *profile, uint32_t index)
{
    const struct node *node = &profile->nodes[index];
    uint32_t group = groups->group_of[index];
    struct node *total = &groups->profile->nodes[group];
    bool first = total->ranks_present == 0;
    groups->only_sums[group] = !first && profile->rank_count > 1;
    total->ranks_present = MAX(total->ranks_present, node->ranks_present);
    if (groups->outermost[index] &&
        !profile_add_visits(groups->profile, group, profile_visits(profile, index)))
        return status_no_memory();
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        if (!packed_has_values(&profile->metrics[metric].spreads))
            continue;
        struct spread spread = profile_spread(profile, metric, index);
        const struct spread old = profile_spread(groups->profile, metric, group);
        enum metric_rule rule = groups->rules[metric];
        bool outermost = groups->outermost[index];
        if (!first) {
            spread.max_rank = spread.max > old.max ? spread.max_rank : old.max_rank;
            spread.sum = metric_fold(rule, old.sum, spread.sum, outermost);
            spread.min = (uint64_t)metric_fold(rule, old.min, spread.min, outermost);
            spread.max = (uint64_t)metric_fold(rule, old.max, spread.max, outermost);
        }
        if (!profile_set_spread(groups->profile, metric, group, spread))
            return status_no_memory();
    }
    return profile_add_sizes(groups->profile, group, node->sizes) ? STATUS_OK : status_no_memory();
}

enum status groups_make(struct groups *groups, const struct profile *profile, enum group_key key)
{
    return groups_make_chosen(groups, profile, key, NULL);
}

enum status groups_make_chosen(struct groups *groups, const struct profile *profile,
                               enum group_key key, const bool *chosen)
{
    *groups = (struct groups){.profile = profile_create(),
                              .group_of = g_new(uint32_t, profile->node_count),
                              .outermost = g_new0(bool, profile->node_count)};
    enum status status =
        groups->profile ? assign_nodes(groups, profile, key, chosen) : status_no_memory();
    if (!status)
        status = profile_copy_metrics(groups->profile, profile);
    if (status)
        return status;
    mark_outermost(groups, profile);
    groups->rules = g_new(enum metric_rule, profile->metric_count);
    for (uint32_t i = 0; i < profile->metric_count; i++)
        groups->rules[i] = profile->metrics[i].rule;
    groups->only_sums = g_new0(bool, groups->profile->node_count);
    groups->times_in_run = g_new0(double, groups->profile->node_count);
    g_autofree double *times = tree_times_in_run(profile);
    for (uint32_t node = 0; !status && node < profile->node_count; node++) {
        if (groups->group_of[node] == NONE)
            continue;
        status = add_node(groups, profile, node);
        if (groups->outermost[node])
            groups->times_in_run[groups->group_of[node]] += times[node];
    }
    return status;
}

/* The spreads of the groups that have only sums, over the ranks read so far. */
struct tally {
    uint32_t count;         /* of such groups */
    uint32_t *slot_of;      /* by group; or NONE */
    uint64_t *values;       /* of one rank and metric, by slot */
    uint32_t *present;      /* by slot */
    uint32_t *last_seen;    /* by slot: the latest rank, counted from 1, to reach it */
    uint32_t *ranks;        /* by metric */
    struct spread *spreads; /* by metric, then slot */
};

static uint32_t slot_of_row(const struct tally *tally, const struct groups *groups,
                            const struct row *row)
{
    uint32_t group = groups->group_of[row->node];
    return group == NONE ? NONE : tally->slot_of[group];
}

static void tally_metric(struct tally *tally, const struct groups *groups, const struct rank *rank,
                         uint32_t metric)
{
    memset(tally->values, 0, tally->count * sizeof *tally->values);
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t slot = slot_of_row(tally, groups, &rank->rows[row]);
        if (slot != NONE)
            tally->values[slot] = (uint64_t)metric_fold(groups->rules[metric], tally->values[slot],
                                                        rank_value(rank, metric, row),
                                                        groups->outermost[rank->rows[row].node]);
    }
    struct spread *spreads = &tally->spreads[(size_t)metric * tally->count];
    for (uint32_t slot = 0; slot < tally->count; slot++)
        spreads[slot] = spread_join(spreads[slot], tally->ranks[metric],
                                    spread_of(tally->values[slot], rank->id), 1);
    tally->ranks[metric]++;
}

static void tally_rank(struct tally *tally, const struct groups *groups, const struct rank *rank,
                       uint32_t number)
{
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t slot = slot_of_row(tally, groups, &rank->rows[row]);
        if (slot != NONE && tally->last_seen[slot] != number) {
            tally->last_seen[slot] = number;
            tally->present[slot]++;
        }
    }
    for (uint32_t i = 0; i < groups->profile->metric_count; i++) {
        const struct metric *metric = &groups->profile->metrics[i];
        bool measured = i < rank->column_count && rank->columns[i].measured;
        if (packed_has_values(&metric->spreads) && (measured || !metric->optional))
            tally_metric(tally, groups, rank, i);
    }
}

static enum status keep_tally(struct groups *groups, const struct tally *tally)
{
    struct profile *profile = groups->profile;
    for (uint32_t group = 0; group < profile->node_count; group++) {
        uint32_t slot = tally->slot_of[group];
        if (slot == NONE)
            continue;
        groups->only_sums[group] = false;
        profile->nodes[group].ranks_present = tally->present[slot];
        for (uint32_t metric = 0; metric < profile->metric_count; metric++)
            if (!profile_set_spread(profile, metric, group,
                                    tally->spreads[(size_t)metric * tally->count + slot]))
                return status_no_memory();
    }
    return STATUS_OK;
}

static enum status tally_ranks(struct tally *tally, struct groups *groups,
                               struct profile_file *file)
{
    struct rank rank = {0};
    enum status status = STATUS_OK;
    uint32_t done = 0, count = groups->profile->rank_count;
    for (; done < count; done++) {
        progress_show("Reading ranks", done, count);
        status = profile_file_read_rank(file, done, RANK_ROWS, &rank);
        if (status || !rank.has_rows)
            break;
        tally_rank(tally, groups, &rank, done + 1);
    }
    progress_end();
    rank_clear(&rank);
    return done == count ? keep_tally(groups, tally) : status;
}

enum status groups_measure_spreads(struct groups *groups, struct profile_file *file)
{
    const struct profile *profile = groups->profile;
    g_autofree uint32_t *slot_of = g_new0(uint32_t, profile->node_count);
    uint32_t count = 0;
    for (uint32_t group = 0; group < profile->node_count; group++)
        slot_of[group] = groups->only_sums[group] ? count++ : NONE;
    if (!count)
        return STATUS_OK;
    g_autofree uint64_t *values = g_new(uint64_t, count);
    g_autofree uint32_t *present = g_new0(uint32_t, count), *last_seen = g_new0(uint32_t, count);
    g_autofree uint32_t *ranks = g_new0(uint32_t, profile->metric_count);
    size_t spread_count = (size_t)count * profile->metric_count;
    g_autofree struct spread *spreads = g_try_new0(struct spread, spread_count);
    struct tally tally = {count, slot_of, values, present, last_seen, ranks, spreads};
    return spreads ? tally_ranks(&tally, groups, file) : status_no_memory();
}

void groups_clear(struct groups *groups)
{
    g_clear_pointer(&groups->profile, profile_destroy);
    g_free(groups->times_in_run);
    g_free(groups->only_sums);
    g_free(groups->group_of);
    g_free(groups->outermost);
    g_free(groups->rules);
    *groups = (struct groups){0};
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
