#include "tools/analysis/groups.h"

#include "core/profile/accumulate.h"
#include "io/rank_walk.h"
#include "tools/analysis/tree.h"

#include <glib.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

static enum status assign_nodes(struct groups *groups, const struct profile *profile,
                                enum group_key key)
{
    profile_borrow_text(groups->profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        bool wanted = key == GROUP_BY_SITE ? node->kind == NODE_MPI : node_kind_in_tree(node->kind);
        groups->group_of[i] = NONE;
        if (!wanted || !node->ranks_present)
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

static enum status assign_sets(struct groups *groups, const struct callers *callers)
{
    const struct profile *profile = callers->profile;
    profile_borrow_text(groups->profile);
    for (uint32_t i = 0; i < callers->sets->len; i++) {
        const struct call_set *set = callers_set(callers, i);
        const struct node *call = call_of(profile, &profile->nodes[set->node]);
        const struct site *site = set->mark.site ? set->mark.site : set->own.site;
        struct node group = {.parent = NONE,
                             .site = site ? (uint32_t)(site - profile->sites) : call->site,
                             .kind = call->kind,
                             .classes = call->classes,
                             .name = call->name,
                             .number = i};
        if (profile_add_node(groups->profile, &group) == NONE)
            return status_no_memory();
    }
    for (uint32_t i = 0; i < profile->node_count; i++) {
        groups->group_of[i] = callers_count(callers, i) ? callers->set_of[i] : NONE;
        groups->outermost[i] = true;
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
        enum metric_rule rule = profile->metrics[metric].rule;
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

static enum status start_groups(struct groups *groups, const struct profile *profile)
{
    *groups = (struct groups){.profile = profile_create(),
                              .group_of = g_new(uint32_t, profile->node_count),
                              .outermost = g_new0(bool, profile->node_count)};
    return groups->profile ? STATUS_OK : status_no_memory();
}

static enum status add_nodes(struct groups *groups, const struct profile *profile)
{
    enum status status = profile_copy_metrics(groups->profile, profile);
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

enum status groups_make(struct groups *groups, const struct profile *profile, enum group_key key)
{
    enum status status = start_groups(groups, profile);
    if (!status)
        status = assign_nodes(groups, profile, key);
    if (status)
        return status;
    mark_outermost(groups, profile);
    return add_nodes(groups, profile);
}

enum status groups_of_callers(struct groups *groups, const struct callers *callers)
{
    enum status status = start_groups(groups, callers->profile);
    if (!status)
        status = assign_sets(groups, callers);
    return status ? status : add_nodes(groups, callers->profile);
}

/* Gives `tally` a node for each group that has only sums, and leads that group's nodes to it. */
static enum status start_tally(struct profile *tally, uint32_t *targets,
                               const struct groups *groups, uint32_t node_count)
{
    profile_borrow_text(tally);
    for (uint32_t node = 0; node < node_count; node++) {
        uint32_t group = groups->group_of[node];
        targets[node] = NONE;
        if (group == NONE || !groups->only_sums[group])
            continue;
        targets[node] = profile_add_node(tally, &groups->profile->nodes[group]);
        if (targets[node] == NONE)
            return status_no_memory();
    }
    enum status status = profile_copy_metrics(tally, groups->profile);
    profile_forget_ranks(tally);
    return status;
}

/* Stops at the first rank that has no rows. */
static enum status tally_ranks(struct profile *tally, const struct folding *folding,
                               struct profile_file *file)
{
    struct rank_walk walk = rank_walk_all(file, RANK_ROWS);
    while (rank_walk_next(&walk) && walk.rank.has_rows)
        walk.status = rank_accumulate_values(&walk.rank, folding, tally);
    return rank_walk_end(&walk);
}

static enum status keep_tally(struct groups *groups, const struct profile *tally)
{
    struct profile *profile = groups->profile;
    for (uint32_t node = 0; node < tally->node_count; node++) {
        uint32_t group = profile_find_node(profile, &tally->nodes[node]);
        groups->only_sums[group] = false;
        profile->nodes[group].ranks_present = tally->nodes[node].ranks_present;
        for (uint32_t metric = 0; metric < profile->metric_count; metric++)
            if (!profile_set_spread(profile, metric, group, profile_spread(tally, metric, node)))
                return status_no_memory();
    }
    return STATUS_OK;
}

enum status groups_measure_spreads(struct groups *groups, struct profile_file *file)
{
    uint32_t node_count = profile_file_profile(file)->node_count;
    g_autofree uint32_t *targets = g_new(uint32_t, node_count);
    struct profile *tally = profile_create();
    if (!tally)
        return status_no_memory();
    enum status status = start_tally(tally, targets, groups, node_count);
    if (!status && tally->node_count)
        status = tally_ranks(tally, &(struct folding){targets, groups->outermost}, file);
    if (!status && tally->rank_count == groups->profile->rank_count)
        status = keep_tally(groups, tally);
    profile_destroy(tally);
    return status;
}

void groups_clear(struct groups *groups)
{
    profile_destroy(groups->profile);
    g_free(groups->times_in_run);
    g_free(groups->only_sums);
    g_free(groups->group_of);
    g_free(groups->outermost);
    *groups = (struct groups){0};
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
