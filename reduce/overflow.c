#include "reduce/overflow.h"

#include "core/array.h"

#include <stdlib.h>

struct node overflow_identity(enum node_kind kind)
{
    /* Samples and flat rows cover the same time and calls as the tree, and must not add to it. */
    bool joins_tree = node_kind_in_tree(kind) && kind != NODE_SAMPLE;
    return (struct node){.name = "overflow",
                         .parent = NONE,
                         .site = NONE,
                         .kind = joins_tree ? NODE_OVERFLOW : kind};
}

bool overflow_may_fold(const struct node *node)
{
    struct node overflow = overflow_identity(node->kind);
    return node->kind != NODE_TOTAL && node->kind != NODE_COUNTER && !node_is(node, &overflow);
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

enum status overflow_summarize(const struct profile *profile, struct profile **summary)
{
    enum status status = create_like(profile, summary);
    return status ? status : copy_overflows(*summary, profile);
}

enum status overflow_settle(struct profile *whole, const struct profile *summary)
{
    return copy_overflows(whole, summary);
}

/* One rank's rows, on their way into one overflow node. */
struct folding {
    struct rank *rank;
    const struct outline *outline;
    const uint32_t *targets; /* by node of the rank */
    uint32_t target;
};

static bool is_folded(const struct folding *folding, uint32_t node)
{
    return node != NONE && folding->targets[node] == folding->target;
}

static uint64_t fold_column(const struct folding *folding, uint32_t metric)
{
    const struct rank *rank = folding->rank;
    const uint64_t *values = rank->columns[metric].values;
    enum metric_rule rule = folding->outline->metrics->metrics[metric].rule;
    uint128 total = 0;
    for (uint32_t row = 0; values && row < rank->row_count; row++) {
        uint32_t node = rank->rows[row].node;
        if (is_folded(folding, node))
            total = metric_fold(rule, total, values[row],
                                !is_folded(folding, folding->outline->parents[node]));
    }
    return total < UINT64_MAX ? (uint64_t)total : UINT64_MAX;
}

/* Some flat rows count calls, but time no visit. */
static struct visits fold_visits(const struct folding *folding)
{
    const struct rank *rank = folding->rank;
    struct visits visits = {0};
    for (uint32_t row = 0; row < rank->row_count; row++)
        if (is_folded(folding, rank->rows[row].node) && rank->rows[row].visit_max)
            visits = visits_join(visits, rank_visits(rank, row));
    return visits;
}

static void remove_folded_after(const struct folding *folding, uint32_t first)
{
    struct rank *rank = folding->rank;
    uint32_t kept = first + 1;
    for (uint32_t row = kept; row < rank->row_count; row++) {
        if (is_folded(folding, rank->rows[row].node))
            continue;
        for (uint32_t i = 0; i < rank->column_count; i++)
            if (rank->columns[i].values)
                rank->columns[i].values[kept] = rank->columns[i].values[row];
        rank->rows[kept++] = rank->rows[row];
    }
    rank->row_count = kept;
}

/* The first of the rows stands for all. */
static bool fold_rows(const struct folding *folding, enum node_kind kind, struct profile *summary)
{
    struct rank *rank = folding->rank;
    uint32_t first = 0;
    while (first < rank->row_count && !is_folded(folding, rank->rows[first].node))
        first++;
    if (first == rank->row_count)
        return true;
    const struct node identity = overflow_identity(kind);
    const struct visits visits = fold_visits(folding);
    uint32_t node = profile_add_node(summary, &identity);
    if (node == NONE || !profile_set_visits(summary, node, visits))
        return false;
    summary->nodes[node].ranks_present = 1;
    for (uint32_t i = 0; i < rank->column_count; i++) {
        if (!rank->columns[i].values)
            continue;
        uint64_t total = rank->columns[i].values[first] = fold_column(folding, i);
        if (!profile_set_spread(summary, i, node, spread_of(total, rank->id)))
            return false;
    }
    rank->rows[first] = row_of_visits(rank->rows[first].node, visits);
    remove_folded_after(folding, first);
    return true;
}

enum status overflow_fold_rank(struct rank *rank, const struct outline *outline,
                               const struct profile_map *map, const struct overflows *overflows,
                               struct profile **summary)
{
    enum status status = create_like(outline->metrics, summary);
    for (enum node_kind kind = 0; !status && kind < NODE_KIND_COUNT; kind++) {
        const struct folding folding = {rank, outline, map->nodes, overflows->nodes[kind]};
        if (folding.target != NONE && !fold_rows(&folding, kind, *summary))
            status = status_no_memory();
    }
    return status;
}
