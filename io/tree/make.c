/* A call tree's start and end, and its statistics over ranks. */
#include "core/profile/accumulate.h"
#include "io/rank_walk.h"
#include "io/tree/shape.h"
#include "io/tree/values.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* In place of the only node that leads to a row. */
#define SEVERAL (NONE - 1)

static bool has_any(const struct profile *profile, unsigned traits)
{
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (kind_is(profile->nodes[i].kind, traits) && profile->nodes[i].ranks_present)
            return true;
    return false;
}

static uint32_t *nones(uint32_t count)
{
    return memset(g_new(uint32_t, count + 1UL), 0xff, count * sizeof(uint32_t));
}

static void note_source(const struct call_tree *tree, uint32_t *sources, uint32_t row,
                        uint32_t node)
{
    if (row == NONE)
        return;
    const struct node *nodes = tree->recorded->nodes;
    /* A path takes over from its call, and a region is not displaced by its samples. */
    bool is_first = sources[row] == NONE ||
                    (kind_is(nodes[node].kind, KIND_PART) && sources[row] == nodes[node].parent);
    if (is_first)
        sources[row] = node;
    else if (kind_is(tree->rows->nodes[row].kind, KIND_DERIVED | KIND_CALL | KIND_OWN_CLOCK))
        sources[row] = SEVERAL;
    struct node *target = &tree->rows->nodes[row];
    target->ranks_present = is_first ? nodes[node].ranks_present
                                     : MAX(target->ranks_present, nodes[node].ranks_present);
}

/* By row: the recorded node whose spreads it may have. */
static uint32_t *find_sources(const struct call_tree *tree)
{
    uint32_t *sources = nones(tree->rows->node_count);
    for (uint32_t node = 0; node < tree->recorded->node_count; node++) {
        note_source(tree, sources, tree->row_of[node], node);
        note_source(tree, sources, tree->before_of[node], node);
    }
    for (uint32_t row = tree->rows->node_count; row-- > 0;) {
        const struct node *node = &tree->rows->nodes[row];
        struct node *parent = node->parent == NONE ? NULL : &tree->rows->nodes[node->parent];
        if (parent && parent->kind == NODE_FRAME)
            parent->ranks_present = MAX(parent->ranks_present, node->ranks_present);
    }
    return sources;
}

/* Paths have no sizes of messages, so those stay with a call that has one row. */
static bool add_visits_and_sizes(const struct call_tree *tree)
{
    const struct profile *profile = tree->recorded;
    enum { WHOLE, IN_ONE_ROW, IN_SEVERAL };
    g_autofree uint8_t *splits = g_new0(uint8_t, profile->node_count);
    bool added = true;
    for (uint32_t i = profile->node_count; added && i-- > 0;) {
        const struct node *node = &profile->nodes[i];
        uint32_t row = tree->row_of[i];
        if (row == NONE || kind_is(node->kind, KIND_SAMPLED))
            continue;
        if (kind_is(node->kind, KIND_PART))
            splits[node->parent] = MAX(splits[node->parent],
                                       row == tree->row_of[node->parent] ? IN_ONE_ROW : IN_SEVERAL);
        if (splits[i] == WHOLE)
            added = profile_add_visits(tree->rows, row, profile_visits(profile, i));
        if (added && splits[i] != IN_SEVERAL)
            added = profile_add_sizes(tree->rows, row, node->sizes);
    }
    return added;
}

/* The metric of a row's source that its own may be made of. */
static uint32_t origin_of(const struct call_tree *tree, uint32_t metric, uint32_t row)
{
    enum node_kind kind = tree->rows->nodes[row].kind;
    if (!kind_is(kind, KIND_DERIVED) || metric >= BUILT_IN_METRICS)
        return metric;
    return kind == NODE_FRAME ? profile_frame_time(tree->recorded) : METRIC_TIME_BEFORE;
}

/* A row that has the sum of its one source has nothing else. */
static struct spread spread_of_row(struct call_tree *tree, uint32_t metric, uint32_t row,
                                   uint32_t source, uint128 sum)
{
    const struct metric *about = &tree->rows->metrics[metric];
    if (source < SEVERAL) {
        struct spread spread = profile_spread(tree->recorded, origin_of(tree, metric, row), source);
        if (spread.sum == sum)
            return spread;
    }
    uint32_t ranks = MAX(about->ranks, 1);
    struct spread spread = spread_of((uint64_t)((sum + ranks - 1) / ranks), about->first_rank);
    spread.sum = sum;
    if (ranks > 1 && !tree->only_sums[metric])
        tree->only_sums[metric] = g_new0(bool, tree->rows->node_count);
    if (ranks > 1)
        tree->only_sums[metric][row] = true;
    return spread;
}

static bool add_spreads(struct call_tree *tree)
{
    g_autofree uint32_t *sources = find_sources(tree);
    struct conversion conversion;
    conversion_open(&conversion, tree, NULL);
    bool added = true;
    for (uint32_t metric = 0; added && metric < tree->rows->metric_count; metric++) {
        const uint128 *sums = conversion_run(&conversion, metric);
        for (uint32_t row = 0; added && sums && row < tree->rows->node_count; row++)
            if (sums[row])
                added =
                    profile_set_spread(tree->rows, metric, row,
                                       spread_of_row(tree, metric, row, sources[row], sums[row]));
    }
    conversion_close(&conversion);
    return added;
}

static bool has_call_paths(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (node_has_callers(profile, &profile->nodes[i]) && profile->nodes[i].ranks_present)
            return true;
    return has_any(profile, KIND_PART);
}

enum status call_tree_make(struct call_tree *tree, const struct profile *recorded)
{
    *tree = (struct call_tree){.recorded = recorded};
    if (!has_call_paths(recorded))
        return STATUS_OK;
    tree->rows = profile_create();
    if (!tree->rows)
        return status_no_memory();
    profile_borrow_text(tree->rows);
    tree->functions = g_array_new(FALSE, FALSE, sizeof(struct tree_function));
    tree->names = g_string_chunk_new(4096);
    tree->has_samples = profile_frame_time(recorded) != NONE && has_any(recorded, KIND_SAMPLED);
    tree->row_of = nones(recorded->node_count);
    tree->before_of = nones(recorded->node_count);
    tree->only_sums = g_new0(bool *, recorded->metric_count);
    enum status status = profile_copy_metrics(tree->rows, recorded);
    if (!status)
        status = shape_make(tree);
    if (!status && !(add_visits_and_sizes(tree) && add_spreads(tree)))
        status = status_no_memory();
    return status;
}

static void forget_only_sums(struct call_tree *tree)
{
    for (uint32_t metric = 0; tree->only_sums && metric < tree->recorded->metric_count; metric++)
        g_free(tree->only_sums[metric]);
    g_clear_pointer(&tree->only_sums, g_free);
}

void call_tree_clear(struct call_tree *tree)
{
    forget_only_sums(tree);
    profile_destroy(tree->rows);
    g_clear_pointer(&tree->functions, g_array_unref);
    g_clear_pointer(&tree->names, g_string_chunk_free);
    g_free(tree->row_of);
    g_free(tree->before_of);
    *tree = (struct call_tree){0};
}

/* Keeps the rows at which `reached` is set. */
static void keep_rows(struct rank *rank, const bool *reached, uint32_t count)
{
    rank->rows = g_new0(struct row, count + 1UL);
    for (uint32_t node = 0; node < count; node++) {
        if (!reached[node])
            continue;
        for (uint32_t metric = 0; metric < rank->column_count; metric++)
            if (rank->columns[metric].values)
                rank->columns[metric].values[rank->row_count] = rank->columns[metric].values[node];
        rank->rows[rank->row_count++].node = node;
    }
}

void call_tree_convert_rank(const struct call_tree *tree, const struct rank *rank,
                            struct rank *into)
{
    uint32_t count = tree->rows->node_count;
    *into = (struct rank){.id = rank->id,
                          .has_rows = true,
                          .column_count = MIN(rank->column_count, tree->rows->metric_count),
                          .columns = g_new0(struct column, tree->rows->metric_count)};
    g_autofree bool *reached = g_new0(bool, count);
    struct conversion conversion;
    conversion_open(&conversion, tree, rank);
    for (uint32_t metric = 0; metric < into->column_count; metric++) {
        const uint128 *values = conversion_run(&conversion, metric);
        uint64_t *column = values ? g_new(uint64_t, count) : NULL;
        for (uint32_t row = 0; column && row < count; row++) {
            column[row] = (uint64_t)MIN(values[row], UINT64_MAX);
            reached[row] |= column[row] > 0;
        }
        into->columns[metric] =
            (struct column){.values = column, .measured = rank->columns[metric].measured};
    }
    conversion_close(&conversion);
    keep_rows(into, reached, count);
}

/* Gives `tally` a node for each row that has only sums, with that row as its `number`. */
static enum status start_tally(struct profile *tally, uint32_t *targets,
                               const struct call_tree *tree)
{
    for (uint32_t row = 0; row < tree->rows->node_count; row++) {
        uint32_t metric = 0;
        while (metric < tree->rows->metric_count && call_tree_knows_spread(tree, metric, row))
            metric++;
        if (metric == tree->rows->metric_count)
            continue;
        targets[row] = profile_add_node(
            tally, &(struct node){.parent = NONE, .site = NONE, .number = row, .name = ""});
        if (targets[row] == NONE)
            return status_no_memory();
    }
    enum status status = profile_copy_metrics(tally, tree->rows);
    profile_forget_ranks(tally);
    return status;
}

/* Stops at the first rank that has no rows. */
static enum status tally_ranks(struct profile *tally, const struct folding *folding,
                               const struct call_tree *tree, struct profile_file *file)
{
    struct rank_walk walk = rank_walk_some(file, 0, tree->rows->rank_count, RANK_ROWS);
    while (rank_walk_next(&walk) && walk.rank.has_rows) {
        struct rank converted;
        call_tree_convert_rank(tree, &walk.rank, &converted);
        walk.status = rank_accumulate_values(&converted, folding, tally);
        rank_clear(&converted);
    }
    return rank_walk_end(&walk);
}

static enum status keep_tally(struct call_tree *tree, const struct profile *tally)
{
    for (uint32_t node = 0; node < tally->node_count; node++) {
        uint32_t row = (uint32_t)tally->nodes[node].number;
        tree->rows->nodes[row].ranks_present = tally->nodes[node].ranks_present;
        for (uint32_t metric = 0; metric < tally->metric_count; metric++)
            if (!call_tree_knows_spread(tree, metric, row) &&
                !profile_set_spread(tree->rows, metric, row, profile_spread(tally, metric, node)))
                return status_no_memory();
    }
    forget_only_sums(tree);
    return STATUS_OK;
}

enum status call_tree_measure_spreads(struct call_tree *tree, struct profile_file *file)
{
    if (!tree->rows)
        return STATUS_OK;
    uint32_t count = tree->rows->node_count;
    g_autofree uint32_t *targets = nones(count);
    g_autofree bool *outermost = memset(g_new(bool, count + 1UL), true, count);
    struct profile *tally = profile_create();
    if (!tally)
        return status_no_memory();
    enum status status = start_tally(tally, targets, tree);
    if (!status && tally->node_count)
        status = tally_ranks(tally, &(struct folding){targets, outermost}, tree, file);
    if (!status && tally->rank_count == tree->rows->rank_count)
        status = keep_tally(tree, tally);
    profile_destroy(tally);
    return status;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
