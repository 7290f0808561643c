#include "io/tree/values.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

void conversion_open(struct conversion *conversion, const struct call_tree *tree,
                     const struct rank *rank)
{
    *conversion = (struct conversion){tree, rank, g_new(uint128, tree->recorded->node_count),
                                      g_new(uint128, tree->rows->node_count)};
}

void conversion_close(struct conversion *conversion)
{
    g_free(conversion->by_node);
    g_free(conversion->by_row);
}

static void load(const struct conversion *conversion, uint32_t metric, uint128 *by_node)
{
    const struct profile *profile = conversion->tree->recorded;
    const struct rank *rank = conversion->rank;
    for (uint32_t node = 0; node < profile->node_count; node++)
        by_node[node] = rank ? 0 : profile_spread(profile, metric, node).sum;
    for (uint32_t row = 0; rank && row < rank->row_count; row++)
        by_node[rank->rows[row].node] = rank_value(rank, metric, row);
}

static uint128 less(uint128 value, uint128 part)
{
    return value > part ? value - part : 0;
}

/* Leaves a call what its paths do not have, and a sampled frame what ended in it. */
static const uint128 *load_unshared(const struct conversion *conversion, uint32_t metric)
{
    const struct profile *profile = conversion->tree->recorded;
    bool is_peak = profile->metrics[metric].rule == RULE_PEAK;
    uint128 *values = conversion->by_node;
    load(conversion, metric, values);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (values[i] && node->parent != NONE &&
            (kind_is(node->kind, KIND_PART) ||
             kind_is(profile->nodes[node->parent].kind, KIND_SAMPLED)))
            values[node->parent] = is_peak ? 0 : less(values[node->parent], values[i]);
    }
    return values;
}

static bool is_made(const struct call_tree *tree, uint32_t row)
{
    return row != NONE && kind_is(tree->rows->nodes[row].kind, KIND_DERIVED);
}

/* Samples inside MPI are left out, since the calls have their exact time. */
static void add_sampled_code(const struct conversion *conversion, bool only_main)
{
    const struct call_tree *tree = conversion->tree;
    uint32_t metric = only_main ? profile_find_role(tree->recorded, ROLE_MAIN_FRAME_TIME) : NONE;
    const uint128 *own =
        load_unshared(conversion, metric == NONE ? profile_frame_time(tree->recorded) : metric);
    for (uint32_t i = 0; i < tree->recorded->node_count; i++)
        if (own[i] && is_made(tree, tree->row_of[i]) &&
            !node_is_sampled_call(&tree->recorded->nodes[i]))
            conversion->by_row[tree->row_of[i]] += own[i];
}

/* A path that several threads took is split as its time is. */
static void add_code_before(const struct conversion *conversion, bool only_main)
{
    const struct call_tree *tree = conversion->tree;
    const uint128 *before = load_unshared(conversion, METRIC_TIME_BEFORE);
    for (uint32_t i = 0; i < tree->recorded->node_count; i++) {
        if (tree->before_of[i] == NONE)
            continue;
        uint128 value = before[i];
        uint128 all = only_main ? profile_spread(tree->recorded, METRIC_TIME, i).sum : 0;
        uint128 on_main = all ? profile_spread(tree->recorded, METRIC_MAIN_TIME, i).sum : 0;
        if (on_main < all)
            value = (uint128)((long double)value * (long double)on_main / (long double)all);
        conversion->by_row[tree->before_of[i]] += value;
    }
}

/* Returns whether the metric is one of samples. */
static bool add_recorded(const struct conversion *conversion, uint32_t metric)
{
    const struct call_tree *tree = conversion->tree;
    enum metric_rule rule = tree->recorded->metrics[metric].rule;
    const uint128 *values = load_unshared(conversion, metric);
    bool is_sampled = false;
    for (uint32_t i = 0; i < tree->recorded->node_count; i++) {
        uint32_t row = tree->row_of[i];
        if (!values[i] || row == NONE)
            continue;
        conversion->by_row[row] = metric_fold(rule, conversion->by_row[row], values[i], true);
        is_sampled |= kind_is(tree->recorded->nodes[i].kind, KIND_SAMPLED);
    }
    return is_sampled;
}

/* A recorded node includes its children already, but for their samples. */
static void add_children(const struct conversion *conversion, enum metric_rule rule,
                         bool is_sampled)
{
    const struct profile *rows = conversion->tree->rows;
    uint128 *values = conversion->by_row;
    for (uint32_t row = rows->node_count; row-- > 0;) {
        uint32_t parent = rows->nodes[row].parent;
        if (values[row] && parent != NONE && (is_sampled || is_made(conversion->tree, parent)))
            values[parent] = metric_fold(rule, values[parent], values[row], true);
    }
}

/* The time that frames have found is no longer their region's own. */
static void take_code_from_regions(const struct conversion *conversion)
{
    const struct call_tree *tree = conversion->tree;
    uint128 *values = conversion->by_row;
    g_autofree uint32_t *region_of = g_new(uint32_t, tree->rows->node_count);
    for (uint32_t row = 0; row < tree->rows->node_count; row++) {
        uint32_t parent = tree->rows->nodes[row].parent;
        region_of[row] = is_made(tree, parent) ? region_of[parent] : parent;
        if (is_made(tree, row) && region_of[row] != NONE)
            values[region_of[row]] = less(values[region_of[row]], values[row]);
    }
}

const uint128 *conversion_run(const struct conversion *conversion, uint32_t index)
{
    const struct call_tree *tree = conversion->tree;
    const struct metric *metric = &tree->recorded->metrics[index];
    bool is_time = index == METRIC_TIME || index == METRIC_MAIN_TIME || index == METRIC_SELF_TIME;
    if (!is_time && !packed_has_values(&metric->spreads))
        return NULL;
    memset(conversion->by_row, 0, tree->rows->node_count * sizeof *conversion->by_row);
    bool is_sampled = add_recorded(conversion, index);
    if (is_time && tree->has_samples)
        add_sampled_code(conversion, index == METRIC_MAIN_TIME);
    else if (is_time)
        add_code_before(conversion, index == METRIC_MAIN_TIME);
    if (index == METRIC_SELF_TIME)
        take_code_from_regions(conversion);
    if (metric->rule != RULE_OWN)
        add_children(conversion, metric->rule, is_sampled);
    return conversion->by_row;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
