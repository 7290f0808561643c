/* Reads what encode.c wrote, function for function. Damage fails the cursor. A node's classes and
 * a metric's rule and role share a number with a flag, which is all that the first release wrote.
 * The number of totals that it lacked shares one with the job's size. */
#include "core/profile/parts.h"

#include <math.h>

/* Each rank has a column for every metric, so their number must not be left to the data. */
enum { MOST_METRICS = 4096 };

static int32_t take_rank(struct cursor *cursor, const struct profile *profile)
{
    return (int32_t)take_at_most(cursor, profile->job_size ? profile->job_size - 1 : 0);
}

static double take_squares(struct cursor *cursor)
{
    double squares = take_real(cursor);
    return cursor_require(cursor, isfinite(squares)) ? squares : 0;
}

static ALWAYS_INLINE struct spread take_spread(struct cursor *cursor, const struct profile *profile,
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
    uint64_t head = take_number(cursor), totals = FIRST_RELEASE_TOTALS + (head >> 32);
    if (cursor_require(cursor, (uint32_t)head <= INT32_MAX && totals <= TOTAL_COUNT))
        profile->job_size = (uint32_t)head;
    profile->rank_count = take_at_most(cursor, profile->job_size);
    profile->finished_count = take_at_most(cursor, profile->rank_count);
    profile->first_rank = take_rank(cursor, profile);
    for (size_t i = 0; i < totals && i < TOTAL_COUNT; i++)
        profile->totals[i] = take_spread(cursor, profile, profile->rank_count, profile->first_rank);
}

static void take_module(struct cursor *cursor, struct module *module)
{
    module->path = take_text(cursor);
    module->build_id = take_text(cursor);
    uint64_t both = (uint64_t)take_signed(cursor);
    module->rank = (int32_t)both;
    module->kind = cursor_require(cursor, both >> 32 < MODULE_KIND_COUNT) ? both >> 32 : 0;
}

static void take_site(struct cursor *cursor, const struct parser *parser, struct site *site)
{
    site->module = take_index(cursor, parser->counts[PROFILE_MODULE]);
    site->caller = take_index(cursor, parser->taken);
    site->offset = take_number(cursor);
    site->function = take_text(cursor);
    site->file = take_text(cursor);
    site->line = take_at_most(cursor, UINT32_MAX);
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

static void take_node(struct cursor *cursor, const struct parser *parser, struct profile_part *part)
{
    struct node *node = &part->node;
    node->parent = take_index(cursor, parser->taken);
    node->site = take_index(cursor, parser->counts[PROFILE_SITE]);
    node->kind = take_at_most(cursor, NODE_KIND_COUNT - 1);
    node->number = take_number(cursor);
    node->name = take_text(cursor);
    node->ranks_present = take_at_most(cursor, parser->head.rank_count);
    part->visits = take_visits(cursor);
    uint32_t flags = take_at_most(cursor, UINT16_MAX << 1 | 1);
    node->classes = flags >> 1;
    node->sizes = flags & 1 ? part->sizes : NULL;
    for (size_t i = 0; node->sizes && i < SIZE_CLASSES; i++)
        node->sizes[i] = take_number(cursor);
}

static void take_metric(struct cursor *cursor, struct parser *parser)
{
    struct metric *metric = &parser->metric;
    cursor_require(cursor, parser->taken < MOST_METRICS);
    metric->name = take_text(cursor);
    metric->unit = take_at_most(cursor, UNIT_BYTES);
    uint32_t meaning = take_at_most(cursor, ROLE_COUNT * RULE_COUNT * 2 - 1);
    metric->optional = meaning & 1;
    metric->rule = (meaning >> 1) % RULE_COUNT;
    metric->role = (meaning >> 1) / RULE_COUNT;
    metric->ranks = take_at_most(cursor, parser->head.rank_count);
    metric->first_rank = take_rank(cursor, &parser->head);
    parser->metric_index = parser->taken;
    parser->spreads_left = take_at_most(cursor, 1) ? parser->counts[PROFILE_NODE] : 0;
}

static void take_fact(struct cursor *cursor, struct fact *fact)
{
    fact->scope = take_at_most(cursor, FACT_PROGRAM);
    fact->key = take_text(cursor);
    fact->type = take_at_most(cursor, FACT_REAL);
    fact->text = take_text(cursor);
    fact->number.natural = take_number(cursor);
    fact->rank = take_between(cursor, INT32_MIN, INT32_MAX);
}

static void take_warning(struct cursor *cursor, struct warning *warning)
{
    *warning = (struct warning){.text = take_text(cursor)};
    warning->rank_count = take_at_most(cursor, INT32_MAX);
    for (uint32_t i = 0; i < warning->rank_count && i < WARNING_RANKS; i++)
        warning->ranks[i] = take_between(cursor, INT32_MIN, INT32_MAX);
}

static void take_entry(struct parser *parser, struct cursor *cursor, struct profile_part *part)
{
    part->kind = parser->stage;
    part->index = parser->taken;
    switch (parser->stage) {
    case PROFILE_TOTALS:
        take_totals(cursor, &parser->head);
        break;
    case PROFILE_MODULE:
        take_module(cursor, &part->module);
        break;
    case PROFILE_SITE:
        take_site(cursor, parser, &part->site);
        break;
    case PROFILE_NODE:
        take_node(cursor, parser, part);
        break;
    case PROFILE_METRIC:
        take_metric(cursor, parser);
        break;
    case PROFILE_FACT:
        take_fact(cursor, &part->fact);
        break;
    case PROFILE_WARNING:
        take_warning(cursor, &part->warning);
        break;
    default:
        cursor_require(cursor, false);
    }
    parser->taken++;
}

static void take_next_spread(struct parser *parser, struct cursor *cursor,
                             struct profile_part *part)
{
    const struct metric *metric = &parser->metric;
    part->kind = PROFILE_SPREAD;
    part->index = parser->counts[PROFILE_NODE] - parser->spreads_left--;
    part->spread = take_spread(cursor, &parser->head, metric->ranks, metric->first_rank);
}

static void end_stage_if_whole(struct parser *parser)
{
    if (parser->taken < parser->counts[parser->stage] || parser->spreads_left)
        return;
    parser->stage++;
    parser->taken = 0;
    parser->has_count = parser_is_done(parser);
}

/* Each stage but the first starts with the count of its entries. */
static void take_counts(struct parser *parser, struct cursor *cursor)
{
    while (parser->stage != PROFILE_TOTALS && !parser->has_count && cursor->next < cursor->end) {
        parser->counts[parser->stage] = take_at_most(cursor, INT32_MAX);
        parser->has_count = true;
        end_stage_if_whole(parser);
    }
}

bool parser_take(struct parser *parser, struct cursor *cursor, struct profile_part *part)
{
    take_counts(parser, cursor);
    if (cursor->next == cursor->end)
        return false;
    if (parser->spreads_left)
        take_next_spread(parser, cursor, part);
    else
        take_entry(parser, cursor, part);
    if (!cursor->failed)
        end_stage_if_whole(parser);
    return !cursor->failed;
}

enum status parser_fail(void)
{
    return status_fail(STATUS_BAD_DATA, "the call tree is damaged");
}
