#include "reduce/overflow.h"

#include "core/array.h"
#include "core/profile/accumulate.h"

#include <stdlib.h>

#define REST_MARK (UINT32_C(1) << 31)

static struct node overflow_identity(enum node_kind kind)
{
    /* Samples, a device's visits and flat rows run beside the tree's time, and must not add to it.
     */
    bool joins_tree = node_kind_in_tree(kind) && !kind_is(kind, KIND_SAMPLED | KIND_OWN_CLOCK);
    return (struct node){.name = "overflow",
                         .parent = NONE,
                         .site = NONE,
                         .kind = joins_tree ? NODE_OVERFLOW : kind};
}

struct node overflow_of_node(const struct node *node)
{
    if (!kind_is(node->kind, KIND_PART))
        return overflow_identity(node->kind);
    return (struct node){
        .name = PATH_TOO_MANY, .parent = node->parent, .site = NONE, .kind = node->kind};
}

static bool is_rest(const struct node *node)
{
    return kind_is(node->kind, KIND_PART) && !overflow_may_fold(node);
}

/* A summary has no tree, so there a rest goes by its place in the whole. */
static struct node stand_in_for(uint32_t rest)
{
    return (struct node){
        .name = "", .number = rest, .parent = NONE, .site = NONE, .kind = NODE_OTHER_FLAT};
}

void overflow_mark_rests(struct profile_map *map, const struct profile *whole)
{
    for (uint32_t i = 0; i < map->node_count; i++)
        if (map->nodes[i] != NONE && is_rest(&whole->nodes[map->nodes[i]]))
            map->nodes[i] |= REST_MARK;
}

bool overflow_may_fold(const struct node *node)
{
    struct node overflow = overflow_of_node(node);
    return !kind_is(node->kind, KIND_KEPT) && !node_is(node, &overflow);
}

struct overflows overflows_of(const struct profile *profile)
{
    struct overflows overflows;
    for (enum node_kind kind = 0; kind < NODE_KIND_COUNT; kind++) {
        struct node identity = overflow_identity(kind);
        overflows.nodes[kind] =
            identity.kind == kind ? profile_find_node(profile, &identity) : NONE;
    }
    return overflows;
}

static enum status create_like(const struct profile *profile, struct profile **created)
{
    *created = profile_create();
    if (*created)
        return profile_copy_metrics(*created, profile);
    status_no_memory();
    return STATUS_NO_MEMORY;
}

enum status outline_make(struct outline *outline, const struct profile *profile)
{
    outline->parents = array_create(profile->node_count, sizeof *outline->parents);
    if (!outline->parents)
        return status_no_memory();
    outline->node_count = profile->node_count;
    for (uint32_t i = 0; i < profile->node_count; i++)
        outline->parents[i] = profile->nodes[i].parent;
    return create_like(profile, &outline->metrics);
}

void outline_clear(struct outline *outline)
{
    profile_destroy(outline->metrics);
    free(outline->parents);
    *outline = (struct outline){0};
}

/* Metrics go by name. One that `from` lacks is zero. */
static bool copy_statistics(struct profile *into, uint32_t node, const struct profile *from,
                            uint32_t source)
{
    into->nodes[node].ranks_present = from->nodes[source].ranks_present;
    for (uint32_t i = 0; i < into->metric_count; i++) {
        uint32_t metric = profile_find_metric(from, into->metrics[i].name);
        if (!profile_set_spread(into, i, node,
                                metric == NONE ? (struct spread){0}
                                               : profile_spread(from, metric, source)))
            return false;
    }
    return profile_set_visits(into, node, profile_visits(from, source));
}

static enum status copy_overflows(struct profile *into, const struct profile *from)
{
    const struct overflows overflows = overflows_of(from);
    for (enum node_kind kind = 0; kind < NODE_KIND_COUNT; kind++) {
        uint32_t source = overflows.nodes[kind];
        if (source == NONE)
            continue;
        uint32_t node = profile_add_node(into, &from->nodes[source]);
        if (node == NONE || !copy_statistics(into, node, from, source))
            return status_no_memory();
    }
    return STATUS_OK;
}

enum status overflow_settle(struct profile *whole, const struct profile *summary)
{
    for (uint32_t i = 0; i < summary->node_count; i++) {
        const struct node *node = &summary->nodes[i];
        if (!*node->name && !copy_statistics(whole, (uint32_t)node->number, summary, i))
            return status_no_memory();
    }
    return copy_overflows(whole, summary);
}

enum status overflow_summarize(const struct profile *profile, struct profile **summary)
{
    enum status status = create_like(profile, summary);
    for (uint32_t i = 0; !status && profile->part_count && i < profile->node_count; i++) {
        if (!is_rest(&profile->nodes[i]))
            continue;
        const struct node stand_in = stand_in_for(i);
        uint32_t node = profile_add_node(*summary, &stand_in);
        if (node == NONE || !copy_statistics(*summary, node, profile, i))
            status = status_no_memory();
    }
    return status ? status : copy_overflows(*summary, profile);
}

/* Gives `summary` the overflow nodes, and leads the rank's folded nodes to them. */
static bool plan_folding(const struct folding *folding, const struct outline *outline,
                         const struct profile_map *map, const struct overflows *overflows,
                         struct profile *summary)
{
    memset(folding->targets, 0xff, outline->node_count * sizeof *folding->targets);
    for (enum node_kind kind = 0; kind < NODE_KIND_COUNT; kind++) {
        const struct node identity = overflow_identity(kind);
        for (uint32_t i = 0; overflows->nodes[kind] != NONE && i < outline->node_count; i++) {
            if (map->nodes[i] != overflows->nodes[kind])
                continue;
            uint32_t parent = outline->parents[i];
            folding->outermost[i] = parent == NONE || map->nodes[parent] != map->nodes[i];
            folding->targets[i] = profile_add_node(summary, &identity);
            if (folding->targets[i] == NONE)
                return false;
        }
    }
    return true;
}

/* The same for the rests. */
static bool plan_rests(const struct folding *folding, uint32_t node_count, struct profile_map *map,
                       struct profile *summary)
{
    for (uint32_t i = 0; i < node_count; i++) {
        if (map->nodes[i] == NONE || !(map->nodes[i] & REST_MARK))
            continue;
        const struct node stand_in = stand_in_for(map->nodes[i] &= ~REST_MARK);
        folding->outermost[i] = true;
        if ((folding->targets[i] = profile_add_node(summary, &stand_in)) == NONE)
            return false;
    }
    return true;
}

static enum status summarize_folded(const struct rank *rank, const struct folding *folding,
                                    struct profile *summary)
{
    profile_forget_ranks(summary);
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t target = folding->targets[rank->rows[row].node];
        /* Some flat rows count calls, but time no visit. */
        if (target != NONE && rank->rows[row].visit_max &&
            !profile_add_visits(summary, target, rank_visits(rank, row)))
            return status_no_memory();
    }
    return rank_accumulate_values(rank, folding, summary);
}

/* Of the rows with one target, the first stands for all and takes the summary's values. */
static enum status join_rows(struct rank *rank, const struct folding *folding,
                             const struct profile_map *map, const struct profile *summary)
{
    bool *has_row = array_create(summary->node_count, sizeof *has_row); /* by target */
    if (!has_row)
        return status_no_memory();
    uint32_t kept = 0;
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t node = rank->rows[row].node, target = folding->targets[node];
        if (map->nodes[node] == NONE || (target != NONE && has_row[target]))
            continue;
        if (target != NONE) {
            has_row[target] = true;
            rank->rows[row] = row_of_visits(node, profile_visits(summary, target));
        }
        for (uint32_t i = 0; i < rank->column_count; i++) {
            uint64_t *values = rank->columns[i].values;
            if (values)
                values[kept] =
                    target == NONE ? values[row] : profile_spread(summary, i, target).max;
        }
        rank->rows[kept++] = rank->rows[row];
    }
    rank->row_count = kept;
    free(has_row);
    return STATUS_OK;
}

enum status overflow_fold_rank(struct rank *rank, const struct outline *outline,
                               struct profile_map *map, const struct overflows *overflows,
                               struct profile **summary)
{
    enum status status = create_like(outline->metrics, summary);
    if (status)
        return status;
    const struct folding folding = {array_create(outline->node_count, sizeof *folding.targets),
                                    array_create(outline->node_count, sizeof *folding.outermost)};
    bool planned = folding.targets && folding.outermost &&
                   plan_folding(&folding, outline, map, overflows, *summary) &&
                   plan_rests(&folding, outline->node_count, map, *summary);
    status = planned ? summarize_folded(rank, &folding, *summary) : status_no_memory();
    if (planned && !status)
        status = join_rows(rank, &folding, map, *summary);
    free(folding.targets);
    free(folding.outermost);
    return status;
}
