/* Reads what encode.c wrote. Damage fails the cursor; a function returns false if memory is short.
 */
#include "core/profile/encoding.h"

#include <math.h>

/* Each rank has a column for every metric, so their number must not be left to the data. */
enum { MOST_METRICS = 4096 };

enum { LEAST_NODE_BYTES = 8 };

static int32_t take_rank(struct cursor *cursor, const struct profile *profile)
{
    return (int32_t)take_at_most(cursor, profile->job_size ? profile->job_size - 1 : 0);
}

static double take_squares(struct cursor *cursor)
{
    double squares = take_real(cursor);
    return cursor_require(cursor, isfinite(squares)) ? squares : 0;
}

static struct spread take_spread(struct cursor *cursor, const struct profile *profile,
                                 uint32_t ranks, int32_t first_rank)
{
    struct spread spread = spread_of(take_number(cursor), first_rank);
    if (!spread.max || ranks == 1)
        return spread;
    spread.min = take_number(cursor);
    spread.sum = take_wide(cursor);
    spread.min_rank = take_rank(cursor, profile);
    spread.max_rank = take_rank(cursor, profile);
    spread.squares = take_squares(cursor);
    cursor_require(cursor, ranks > 0 && spread.min <= spread.max);
    return spread;
}

static void take_totals(struct cursor *cursor, struct profile *profile)
{
    profile->job_size = take_at_most(cursor, INT32_MAX);
    profile->rank_count = take_at_most(cursor, profile->job_size);
    profile->finished_count = take_at_most(cursor, profile->rank_count);
    profile->first_rank = take_rank(cursor, profile);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        profile->totals[i] = take_spread(cursor, profile, profile->rank_count, profile->first_rank);
}

static bool take_module(struct cursor *cursor, struct profile *profile, uint32_t index)
{
    const char *path = take_text(cursor), *build_id = take_text(cursor);
    uint32_t added = profile_add_module(profile, path, build_id);
    if (cursor_require(cursor, added == index))
        profile->modules[index].rank = take_between(cursor, INT32_MIN, INT32_MAX);
    return added != NONE;
}

static bool take_site(struct cursor *cursor, struct profile *profile, uint32_t index)
{
    struct site site;
    site.module = take_index(cursor, profile->module_count);
    site.caller = take_index(cursor, index);
    site.offset = take_number(cursor);
    site.function = take_text(cursor);
    site.file = take_text(cursor);
    site.line = take_at_most(cursor, UINT32_MAX);
    uint32_t added = profile_add_resolved_site(profile, &site);
    cursor_require(cursor, added == index);
    return added != NONE;
}

static struct visits take_visits(struct cursor *cursor)
{
    struct visits visits = {.count = take_number(cursor)};
    if (!visits.count)
        return visits;
    visits.sum = take_wide(cursor);
    visits.min = take_number(cursor);
    visits.max = take_number(cursor);
    visits.squares = take_squares(cursor);
    return visits;
}

static bool take_sizes(struct cursor *cursor, struct profile *profile, uint32_t node)
{
    if (!take_at_most(cursor, 1))
        return true;
    uint64_t *sizes = profile_open_sizes(profile, node);
    for (size_t i = 0; sizes && i < SIZE_CLASSES; i++)
        sizes[i] = take_number(cursor);
    return sizes != NULL;
}

static bool take_node(struct cursor *cursor, struct profile *profile, uint32_t index)
{
    struct node node;
    node.parent = take_index(cursor, index);
    node.site = take_index(cursor, profile->site_count);
    node.kind = take_at_most(cursor, NODE_KIND_COUNT - 1);
    node.number = take_number(cursor);
    node.name = take_text(cursor);
    if (node.parent != NONE)
        cursor_require(cursor, node_kind_in_tree(node.kind) &&
                                   node_kind_in_tree(profile->nodes[node.parent].kind));
    uint32_t added = profile_add_node(profile, &node);
    if (!cursor_require(cursor, added == index))
        return added != NONE;
    profile->nodes[index].ranks_present = take_at_most(cursor, profile->rank_count);
    profile->nodes[index].visits = take_visits(cursor);
    return take_sizes(cursor, profile, index);
}

static bool take_metric(struct cursor *cursor, struct profile *profile, uint32_t index)
{
    const char *name = take_text(cursor);
    enum unit unit = take_at_most(cursor, UNIT_BYTES);
    bool optional = take_at_most(cursor, 1);
    uint32_t added = profile_add_metric(profile, name, unit, optional);
    if (!cursor_require(cursor, added == index && index < MOST_METRICS))
        return added != NONE;

    struct metric *metric = &profile->metrics[index];
    metric->ranks = take_at_most(cursor, profile->rank_count);
    metric->first_rank = take_rank(cursor, profile);
    if (!take_at_most(cursor, 1))
        return true;
    struct spread *spreads = profile_open_spreads(profile, index);
    for (uint32_t node = 0; spreads && node < profile->node_count; node++) {
        struct spread spread = take_spread(cursor, profile, metric->ranks, metric->first_rank);
        if (spread.max)
            spreads[node] = spread;
    }
    return spreads != NULL;
}

static bool take_fact(struct cursor *cursor, struct profile *profile, uint32_t index)
{
    struct fact fact;
    fact.scope = take_at_most(cursor, FACT_PROGRAM);
    fact.key = take_text(cursor);
    fact.type = take_at_most(cursor, FACT_REAL);
    fact.text = take_text(cursor);
    fact.number.natural = take_number(cursor);
    fact.rank = take_between(cursor, INT32_MIN, INT32_MAX);
    enum status status = profile_set_fact(profile, &fact);
    cursor_require(cursor, profile->fact_count == index + 1);
    return !status;
}

static bool take_warning(struct cursor *cursor, struct profile *profile, uint32_t index)
{
    struct warning warning = {.text = take_text(cursor)};
    warning.rank_count = take_at_most(cursor, INT32_MAX);
    for (uint32_t i = 0; i < warning.rank_count && i < WARNING_RANKS; i++)
        warning.ranks[i] = take_between(cursor, INT32_MIN, INT32_MAX);
    enum status status = profile_add_warning(profile, &warning);
    cursor_require(cursor, profile->warning_count == index + 1);
    return !status;
}

static bool take_all(struct cursor *cursor, struct profile *profile,
                     bool (*take)(struct cursor *cursor, struct profile *profile, uint32_t index))
{
    uint32_t count = take_count(cursor, 1);
    for (uint32_t i = 0; i < count && !cursor->failed; i++)
        if (!take(cursor, profile, i))
            return false;
    return true;
}

static bool take_nodes(struct cursor *cursor, struct profile *profile)
{
    struct cursor ahead = *cursor;
    return profile_reserve_nodes(profile, take_count(&ahead, LEAST_NODE_BYTES)) &&
           take_all(cursor, profile, take_node);
}

static enum status take_profile(struct cursor *cursor, struct profile *profile)
{
    take_totals(cursor, profile);
    if (!take_all(cursor, profile, take_module) || !take_all(cursor, profile, take_site) ||
        !take_nodes(cursor, profile) || !take_all(cursor, profile, take_metric) ||
        !take_all(cursor, profile, take_fact) || !take_all(cursor, profile, take_warning))
        return status_no_memory();
    if (!cursor_require(cursor, cursor->next == cursor->end))
        return status_fail(STATUS_BAD_DATA, "the call tree is damaged");
    return STATUS_OK;
}

enum status profile_decode(const void *data, size_t size, struct profile **profile)
{
    struct cursor cursor = cursor_over(data, size);
    *profile = profile_create();
    enum status status = *profile ? take_profile(&cursor, *profile) : status_no_memory();
    if (status) {
        profile_destroy(*profile);
        *profile = NULL;
    }
    return status;
}
