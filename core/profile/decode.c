/* Builds a profile from the parts of an encoded one. */
#include "core/profile/encoding.h"

static enum status require_memory(bool allocated)
{
    return allocated ? STATUS_OK : status_no_memory();
}

/* An entry that was there already gets an earlier index. */
static enum status require_new(uint32_t added, uint32_t index)
{
    return added == NONE ? status_no_memory() : added == index ? STATUS_OK : parser_fail();
}

static enum status add_module(struct profile *profile, const struct profile_part *part)
{
    const struct module *module = &part->module;
    enum status status =
        require_new(profile_add_module(profile, module->path, module->build_id), part->index);
    if (status)
        return status;
    profile->modules[part->index].rank = module->rank;
    profile->modules[part->index].kind = module->kind;
    return STATUS_OK;
}

static enum status add_node(struct profile *profile, const struct profile_part *part)
{
    const struct node *node = &part->node;
    if (!profile_allows_parent(profile, node))
        return parser_fail();
    enum status status = require_new(profile_add_node(profile, node), part->index);
    if (status)
        return status;
    profile->nodes[part->index].ranks_present = node->ranks_present;
    return require_memory(profile_set_visits(profile, part->index, part->visits) &&
                          profile_add_sizes(profile, part->index, node->sizes));
}

static enum status add_metric(struct profile *profile, const struct metric *metric, uint32_t index)
{
    enum status status = require_new(profile_add_metric(profile, *metric), index);
    if (!status) {
        profile->metrics[index].ranks = metric->ranks;
        profile->metrics[index].first_rank = metric->first_rank;
    }
    return status;
}

static enum status add_part(struct profile *profile, const struct parser *parser,
                            const struct profile_part *part)
{
    enum status status;
    switch (part->kind) {
    case PROFILE_TOTALS:
        return profile_copy_metrics(profile, &parser->head);
    case PROFILE_MODULE:
        return add_module(profile, part);
    case PROFILE_SITE:
        return require_new(profile_add_resolved_site(profile, &part->site), part->index);
    case PROFILE_NODE:
        return add_node(profile, part);
    case PROFILE_METRIC:
        return add_metric(profile, &parser->metric, part->index);
    case PROFILE_SPREAD:
        return require_memory(
            profile_set_spread(profile, parser->metric_index, part->index, part->spread));
    case PROFILE_FACT:
        status = profile_set_fact(profile, &part->fact);
        return status ? status : require_new(profile->fact_count - 1, part->index);
    default:
        status = profile_add_warning(profile, &part->warning);
        return status ? status : require_new(profile->warning_count - 1, part->index);
    }
}

enum status profile_decode_piece(struct profile *profile, struct parser *parser, const void *data,
                                 size_t size)
{
    struct cursor cursor = cursor_over(data, size);
    enum status status = STATUS_OK;
    for (struct profile_part part; !status && parser_take(parser, &cursor, &part);)
        status = add_part(profile, parser, &part);
    return cursor.failed ? parser_fail() : status;
}
