#include "reduce/merge.h"

#include "core/array.h"
#include "core/profile/encoding.h"
#include "core/settings.h"
#include "reduce/map.h"
#include "reduce/overflow.h"

#include <stdlib.h>

struct merger {
    struct profile *into;
    struct parser parser;
    struct matching matching;
    bool *reached; /* by node of `into`: the other profile has it too. From its first metric on. */
    bool folded, folded_paths;
};

struct merger *merger_create(struct profile *into, struct merge_limits limits)
{
    struct merger *merger = calloc(1, sizeof *merger);
    if (merger) {
        merger->into = into;
        merger->matching = (struct matching){.whole = into, .limits = limits};
    }
    return merger;
}

void merger_destroy(struct merger *merger)
{
    if (!merger)
        return;
    matching_end(&merger->matching, NULL);
    free(merger->reached);
    free(merger);
}

static bool join_node(struct merger *merger, const struct profile_part *part)
{
    if (!matching_add_node(&merger->matching, part->node))
        return false;
    uint32_t node = merger->matching.map.nodes[part->index];
    if (node == NONE)
        return true;
    if (!profile_add_sizes(merger->into, node, part->node.sizes))
        return false;
    if (merger->matching.folded[part->index]) {
        *(kind_is(part->node.kind, KIND_PART) ? &merger->folded_paths : &merger->folded) = true;
        return true;
    }
    merger->into->nodes[node].ranks_present += part->node.ranks_present;
    return profile_add_visits(merger->into, node, part->visits);
}

static bool find_reached(struct merger *merger)
{
    const struct matching *matching = &merger->matching;
    merger->reached = array_create(merger->into->node_count, sizeof *merger->reached);
    for (uint32_t i = 0; merger->reached && i < matching->map.node_count; i++)
        if (!matching->folded[i])
            merger->reached[matching->map.nodes[i]] = true;
    return merger->reached != NULL;
}

static ALWAYS_INLINE bool join_spread(struct profile *into, uint32_t index, uint32_t node,
                                      struct spread theirs, uint32_t their_ranks)
{
    const struct metric *metric = &into->metrics[index];
    struct spread ours = metric_spread(metric, node);
    return !their_ranks || !(ours.max || theirs.max) ||
           profile_set_spread(into, index, node,
                              spread_join(ours, metric->ranks, theirs, their_ranks));
}

/* Ends a metric: the ranks of `other` have zeros wherever they had no spread, which is at every
 * node if `joined` is null. */
static bool join_zeros(struct profile *into, uint32_t index, const struct metric *other,
                       const bool *joined)
{
    struct metric *metric = &into->metrics[index];
    if (!other->ranks)
        return true;
    const struct spread zeros = metric_spread(other, NONE);
    for (uint32_t node = 0; packed_has_values(&metric->spreads) && node < into->node_count; node++)
        if (!(joined && joined[node]) && !join_spread(into, index, node, zeros, other->ranks))
            return false;
    if (!metric->ranks || other->first_rank < metric->first_rank)
        metric->first_rank = other->first_rank;
    metric->ranks += other->ranks;
    return true;
}

static uint32_t latest_metric(const struct merger *merger)
{
    return merger->matching.map.metrics[merger->parser.metric_index];
}

static bool begin_metric(struct merger *merger)
{
    const struct parser *parser = &merger->parser;
    return (merger->reached || find_reached(merger)) &&
           matching_add_metric(&merger->matching, &parser->metric) &&
           (parser->spreads_left ||
            join_zeros(merger->into, latest_metric(merger), &parser->metric, NULL));
}

static bool continue_metric(struct merger *merger, const struct profile_part *part)
{
    const struct parser *parser = &merger->parser;
    const struct matching *matching = &merger->matching;
    uint32_t metric = latest_metric(merger);
    return (matching->folded[part->index] ||
            join_spread(merger->into, metric, matching->map.nodes[part->index], part->spread,
                        parser->metric.ranks)) &&
           (parser->spreads_left ||
            join_zeros(merger->into, metric, &parser->metric, merger->reached));
}

/* False if memory is short. */
static bool join_part(struct merger *merger, const struct profile_part *part)
{
    switch (part->kind) {
    case PROFILE_MODULE:
        return matching_add_module(&merger->matching, &part->module);
    case PROFILE_SITE:
        return matching_add_site(&merger->matching, part->site);
    case PROFILE_NODE:
        return join_node(merger, part);
    case PROFILE_METRIC:
        return begin_metric(merger);
    case PROFILE_SPREAD:
        return continue_metric(merger, part);
    case PROFILE_FACT:
        return !profile_set_fact(merger->into, &part->fact);
    case PROFILE_WARNING:
        return !profile_add_warning(merger->into, &part->warning);
    default:
        return true; /* The totals wait for the end, as new metrics count the earlier ranks. */
    }
}

enum status merger_take(void *context, const void *piece, size_t size)
{
    struct merger *merger = context;
    struct cursor cursor = cursor_over(piece, size);
    for (struct profile_part part; parser_take(&merger->parser, &cursor, &part);)
        if (!join_part(merger, &part))
            return status_no_memory();
    return cursor.failed ? parser_fail() : STATUS_OK;
}

static bool join_absent_metrics(struct merger *merger)
{
    struct profile *into = merger->into;
    const struct profile *from = &merger->parser.head;
    const struct profile_map *map = &merger->matching.map;
    const struct metric zeros = {.ranks = from->rank_count, .first_rank = from->first_rank};
    bool *present = array_create(into->metric_count, sizeof *present);
    bool joined = present != NULL;
    for (uint32_t i = 0; joined && i < map->metric_count; i++)
        present[map->metrics[i]] = true;
    for (uint32_t i = 0; joined && i < into->metric_count; i++)
        joined = present[i] || into->metrics[i].optional || join_zeros(into, i, &zeros, NULL);
    free(present);
    return joined;
}

static void join_totals(struct profile *into, const struct profile *from)
{
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        into->totals[i] =
            spread_join(into->totals[i], into->rank_count, from->totals[i], from->rank_count);
    if (from->rank_count && (!into->rank_count || from->first_rank < into->first_rank))
        into->first_rank = from->first_rank;
    if (from->job_size > into->job_size)
        into->job_size = from->job_size;
    into->rank_count += from->rank_count;
    into->finished_count += from->finished_count;
}

static enum status warn_of_folding(const struct merger *merger)
{
    return profile_warn(
        merger->into,
        "The ranks have more different paths than max_nodes or their memory allows, "
        "so some paths of the higher ranks count as 'overflow'. Those ranks show zeros "
        "on such paths, and the time is also in the regions around them. Totals are exact. "
        "Keep ranks and steps out of region names, or raise max_nodes above its default.");
}

static enum status warn_of_folded_paths(const struct merger *merger)
{
    return profile_warn(merger->into,
                        "The ranks have more different call paths than max_paths, so some of the "
                        "higher ranks' count as '" PATH_TOO_MANY "'. Their call sites are exact. "
                        "Look for recursion, or raise max_paths.");
}

enum status merger_finish(struct merger *merger, struct profile_map *map, bool *folded)
{
    if (!parser_is_done(&merger->parser))
        return parser_fail();
    if (!join_absent_metrics(merger))
        return status_no_memory();
    join_totals(merger->into, &merger->parser.head);
    enum status status = merger->folded ? warn_of_folding(merger) : STATUS_OK;
    if (!status && merger->folded_paths)
        status = warn_of_folded_paths(merger);
    if (!status)
        status = profile_limit_warnings(merger->into);
    matching_end(&merger->matching, status ? NULL : map);
    *folded |= merger->folded || merger->folded_paths;
    return status;
}

static enum status merge_within(struct profile *into, const struct profile *from,
                                struct merge_limits limits, struct profile_map *map, bool *folded)
{
    if (map)
        *map = (struct profile_map){0};
    struct merger *merger = merger_create(into, limits);
    enum status status =
        merger ? profile_encode_pieces(from, merger_take, merger) : status_no_memory();
    if (!status)
        status = merger_finish(merger, map, folded);
    merger_destroy(merger);
    return status;
}

enum status profile_merge(struct profile *into, const struct profile *from, struct profile_map *map)
{
    return merge_within(into, from, NO_MERGE_LIMITS, map, &(bool){false});
}

/* `summary` is that of `whole` before the rank came. */
static enum status settle_rank(struct profile *whole, struct profile *summary,
                               const struct profile *part, struct rank *rank,
                               struct profile_map *map)
{
    overflow_mark_rests(map, whole);
    const struct overflows overflows = overflows_of(whole);
    struct outline outline = {0};
    struct profile *own = NULL;
    enum status status = outline_make(&outline, part);
    if (!status)
        status = overflow_fold_rank(rank, &outline, map, &overflows, &own);
    if (!status)
        status = profile_merge(summary, own, NULL);
    profile_destroy(own);
    outline_clear(&outline);
    return status ? status : overflow_settle(whole, summary);
}

static uint64_t setting_of(const struct profile *profile, const char *name, uint64_t fallback)
{
    const struct fact *fact = profile_find_fact(profile, FACT_SETTING, name);
    return fact && fact->type == FACT_TEXT ? strtoull(fact->text, NULL, 10) : fallback;
}

static enum status merge_rank(struct profile *whole, const struct profile *part, struct rank *rank)
{
    struct profile *summary = NULL;
    struct profile_map map = {0};
    struct merge_limits limits = {setting_of(whole, "max_nodes", DEFAULT_MAX_NODES),
                                  setting_of(whole, "max_paths", DEFAULT_MAX_PATHS)};
    bool folded = false;
    enum status status = overflow_summarize(whole, &summary);
    if (!status)
        status = merge_within(whole, part, limits, &map, &folded);
    if (!status && folded)
        status = settle_rank(whole, summary, part, rank, &map);
    if (!status)
        status = rank_renumber(rank, &map, whole);
    profile_map_clear(&map);
    profile_destroy(summary);
    return status;
}

enum status profile_absorb_rank(struct profile **whole, struct profile *part, struct rank *rank)
{
    if ((*whole)->rank_count) {
        enum status status = merge_rank(*whole, part, rank);
        profile_destroy(part);
        return status;
    }
    if (part->job_size < (*whole)->job_size)
        part->job_size = (*whole)->job_size;
    profile_destroy(*whole);
    *whole = part;
    return STATUS_OK;
}
