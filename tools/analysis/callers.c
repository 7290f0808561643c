#include "tools/analysis/callers.h"

#include "io/text/labels.h"

#include <stdlib.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Of the run, for the mean rank: the waiting for which a part is set apart, if the other parts have
 * this much code before them. */
static const double least_harm = 0.03, least_rest = 0.01;

enum { LONGEST_CHAIN = 100 };

/* A call path, or a call without any. */
struct leaf {
    uint32_t node;
    const struct node *call;
    double before, harm, weight; /* as shares of the run */
    GArray *frames;
    struct frame key;
};

struct leaves {
    struct leaf *first, *end;
};

static struct leaf leaf_of(const struct profile *profile, uint32_t node, uint32_t caused)
{
    double run = (double)MAX(profile->totals[TOTAL_RUN].max, 1);
    uint32_t ranks = MAX(profile->rank_count, 1);
    struct spread before = profile_spread(profile, METRIC_TIME_BEFORE, node);
    struct leaf leaf = {.node = node,
                        .call = call_of(profile, &profile->nodes[node]),
                        .before = spread_mean(before, ranks) / run};
    leaf.harm = caused == NONE ? (double)before.max / run - leaf.before
                               : spread_mean(profile_spread(profile, caused, node), ranks) / run;
    leaf.weight = leaf.before + leaf.harm +
                  spread_mean(profile_spread(profile, METRIC_TIME, node), ranks) / run;
    return leaf;
}

static GArray *list_leaves(const struct profile *profile)
{
    uint32_t caused = profile_find_role(profile, ROLE_CAUSED_WAIT);
    if (caused != NONE && !packed_has_values(&profile->metrics[caused].spreads))
        caused = NONE;
    GArray *leaves = g_array_new(FALSE, FALSE, sizeof(struct leaf));
    g_autofree bool *has_paths = g_new0(bool, profile->node_count);
    for (uint32_t i = profile->node_count; i-- > 0;) {
        const struct node *node = &profile->nodes[i];
        if (!node->ranks_present || has_paths[i] || call_of(profile, node)->kind != NODE_MPI)
            continue;
        if (node->kind != NODE_MPI)
            has_paths[node->parent] = true;
        struct leaf leaf = leaf_of(profile, i, caused);
        g_array_append_val(leaves, leaf);
    }
    return leaves;
}

static int by_site(const void *left, const void *right)
{
    const struct leaf *a = left, *b = right;
    int order = COMPARE(a->call->site, b->call->site);
    return order ? order : strcmp(a->call->name, b->call->name);
}

static int by_key(const void *left, const void *right)
{
    return frames_compare(((const struct leaf *)left)->key, ((const struct leaf *)right)->key);
}

static void sort_by_key(struct leaves leaves)
{
    qsort(leaves.first, (size_t)(leaves.end - leaves.first), sizeof *leaves.first, by_key);
}

/* Takes the leaves that are like the first off the start of `rest`. False if there are none. */
static bool take_part(struct leaves *rest, GCompareFunc compare, struct leaves *part)
{
    part->first = rest->first;
    while (rest->first < rest->end && compare(part->first, rest->first) == 0)
        rest->first++;
    part->end = rest->first;
    return part->first < part->end;
}

static struct leaf sum_of(struct leaves leaves)
{
    struct leaf sum = {0};
    for (const struct leaf *leaf = leaves.first; leaf < leaves.end; leaf++) {
        sum.before += leaf->before;
        sum.harm += leaf->harm;
    }
    return sum;
}

/* Sorts the leaves by one of their frames. False if none has a frame so far out. */
static bool sort_by_frame(struct leaves leaves, unsigned depth)
{
    bool any = false;
    for (struct leaf *leaf = leaves.first; leaf < leaves.end; leaf++) {
        leaf->key = frame_at(leaf->frames, depth);
        any |= leaf->key.site != NULL;
    }
    sort_by_key(leaves);
    return any;
}

static bool has_part_apart(struct leaves leaves)
{
    double before = sum_of(leaves).before;
    for (struct leaves part; take_part(&leaves, by_key, &part);)
        if (sum_of(part).harm >= least_harm && before - sum_of(part).before >= least_rest)
            return true;
    return false;
}

static void add_set(struct callers *callers, struct leaves leaves, struct call_set set)
{
    const struct leaf *heaviest = leaves.first;
    for (const struct leaf *leaf = leaves.first; leaf < leaves.end; leaf++) {
        callers->set_of[leaf->node] = callers->sets->len;
        if (leaf->weight > heaviest->weight)
            heaviest = leaf;
    }
    set.node = heaviest->node;
    g_array_append_val(callers->sets, set);
}

/* Each level goes a frame further out. NOLINTNEXTLINE(misc-no-recursion) */
static void add_sets(struct callers *callers, struct leaves leaves, struct call_set set,
                     unsigned depth)
{
    bool may_split = leaves.end - leaves.first > 1 && sum_of(leaves).harm >= least_harm;
    for (; may_split && sort_by_frame(leaves, depth); depth++) {
        if (!has_part_apart(leaves))
            continue;
        for (struct leaves part; take_part(&leaves, by_key, &part);) {
            set.mark = part.first->key;
            add_sets(callers, part, set, depth + 1);
        }
        return;
    }
    add_set(callers, leaves, set);
}

static void add_site(struct callers *callers, struct leaves site)
{
    const struct profile *profile = callers->profile;
    for (struct leaf *leaf = site.first; leaf < site.end; leaf++) {
        leaf->frames = frames_of(profile, &profile->nodes[leaf->node]);
        leaf->key = frame_at(leaf->frames, frames_find_own(leaf->frames, 0));
    }
    sort_by_key(site);
    bool is_shared = by_key(site.first, site.end - 1) != 0;
    for (struct leaves rest = site, part; take_part(&rest, by_key, &part);)
        add_sets(callers, part,
                 (struct call_set){.own = is_shared ? part.first->key : (struct frame){0}}, 1);
    for (struct leaf *leaf = site.first; leaf < site.end; leaf++)
        g_array_unref(leaf->frames);
}

static void settle_calls(struct callers *callers, struct leaves leaves)
{
    g_autofree double *heaviest = g_new0(double, callers->profile->node_count);
    for (const struct leaf *leaf = leaves.first; leaf < leaves.end; leaf++) {
        size_t call = (size_t)(leaf->call - callers->profile->nodes);
        uint32_t set = callers->set_of[leaf->node], other = callers->set_of[call];
        callers->is_split[call] |= other != NONE && other != set;
        if (leaf->weight >= heaviest[call]) {
            heaviest[call] = leaf->weight;
            callers->set_of[call] = set;
        }
    }
}

struct callers callers_sort(const struct profile *profile)
{
    struct callers callers = {.profile = profile,
                              .sets = g_array_new(FALSE, FALSE, sizeof(struct call_set)),
                              .set_of = g_new(uint32_t, profile->node_count),
                              .is_split = g_new0(bool, profile->node_count)};
    for (uint32_t i = 0; i < profile->node_count; i++)
        callers.set_of[i] = NONE;
    g_autoptr(GArray) list = list_leaves(profile);
    if (!list->len)
        return callers;
    g_array_sort(list, by_site);
    struct leaf *first = &g_array_index(list, struct leaf, 0);
    const struct leaves all = {first, first + list->len};
    for (struct leaves rest = all, site; take_part(&rest, by_site, &site);)
        add_site(&callers, site);
    settle_calls(&callers, all);
    return callers;
}

void callers_clear(struct callers *callers)
{
    g_clear_pointer(&callers->sets, g_array_unref);
    g_clear_pointer(&callers->set_of, g_free);
    g_clear_pointer(&callers->is_split, g_free);
}

bool callers_count(const struct callers *callers, uint32_t node)
{
    uint32_t call = node_part_of(&callers->profile->nodes[node]);
    return callers->set_of[node] != NONE &&
           (call == NONE ? !callers->is_split[node] : callers->is_split[call]);
}

void callers_label(GString *label, const struct callers *callers, uint32_t set)
{
    const struct call_set *calls = callers_set(callers, set);
    const struct profile *profile = callers->profile;
    const struct node *node = &profile->nodes[calls->node], *call = call_of(profile, node);
    /* The frames that the setting callers asked for stay, if there is room. */
    if (!calls->own.site && !calls->mark.site && call->site != NONE &&
        profile->sites[call->site].caller != NONE) {
        size_t start = label->len;
        label_group(label, profile, call);
        if (label->len - start <= LONGEST_CHAIN)
            return;
        g_string_truncate(label, start);
    }
    label_call_via(label, profile, node, calls->mark);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
