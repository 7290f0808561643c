/* A profile's metrics and their spreads. */
#include "core/profile/storage.h"

#include <stdlib.h>

struct metric metric_of_role(enum metric_role role, const char *name)
{
    const struct role *row = &metric_roles[role];
    return (struct metric){.name = row->traits & ROLE_IS_SHARED ? name : row->name,
                           .unit = row->unit,
                           .rule = row->rule,
                           .role = role,
                           .optional = row->traits & ROLE_IS_OPTIONAL};
}

enum metric_role role_named(const char *name)
{
    for (enum metric_role role = ROLE_CALLS; role < ROLE_COUNT; role++)
        if (strcmp(metric_roles[role].name, name) == 0)
            return role;
    return ROLE_OTHER;
}

bool metric_is_built_in(const char *name)
{
    return role_named(name) < ROLE_CALLS + BUILT_IN_METRICS;
}

uint128 metric_fold(enum metric_rule rule, uint128 total, uint128 value, bool outermost)
{
    if (rule == RULE_PEAK)
        return value > total ? value : total;
    return outermost || rule == RULE_OWN ? total + value : total;
}

uint32_t profile_find_metric(const struct profile *profile, const char *name)
{
    struct index_search search = index_search(&profile->storage->metrics.index, hash_text(name));
    while (index_next(&search))
        if (strcmp(profile->metrics[search.position].name, name) == 0)
            return search.position;
    return NONE;
}

uint32_t profile_find_role(const struct profile *profile, enum metric_role role)
{
    uint32_t found = profile_find_metric(profile, metric_roles[role].name);
    return found != NONE && profile->metrics[found].role == role ? found : NONE;
}

uint32_t profile_add_metric(struct profile *profile, struct metric model)
{
    uint32_t found = profile_find_metric(profile, model.name);
    if (found != NONE)
        return found;

    struct metric metric = model;
    metric.name = profile_keep_text(profile, model.name);
    metric.ranks = model.optional ? 0 : profile->rank_count;
    metric.first_rank = model.optional ? 0 : profile->first_rank;
    metric.spreads = (struct packed){0};
    if (!metric.name)
        return NONE;
    return catalog_add(&profile->storage->metrics, &profile->metrics, &profile->metric_count,
                       &metric, sizeof metric, hash_text(metric.name));
}

enum status profile_copy_metrics(struct profile *into, const struct profile *from)
{
    into->job_size = from->job_size;
    into->rank_count = from->rank_count;
    into->finished_count = from->finished_count;
    into->first_rank = from->first_rank;
    memcpy(into->totals, from->totals, sizeof into->totals);
    for (uint32_t i = 0; i < from->metric_count; i++) {
        const struct metric *metric = &from->metrics[i];
        if (profile_add_metric(into, *metric) != i)
            return status_no_memory();
        into->metrics[i].ranks = metric->ranks;
        into->metrics[i].first_rank = metric->first_rank;
    }
    return STATUS_OK;
}

struct spread profile_spread(const struct profile *profile, uint32_t metric, uint32_t node)
{
    return metric_spread(&profile->metrics[metric], node);
}

struct visits profile_visits(const struct profile *profile, uint32_t node)
{
    return packed_visits(&profile->visits, node);
}

bool profile_set_visits(struct profile *profile, uint32_t node, struct visits visits)
{
    return packed_set_visits(&profile->visits, node, visits);
}

bool profile_add_visits(struct profile *profile, uint32_t node, struct visits visits)
{
    return profile_set_visits(profile, node, visits_join(profile_visits(profile, node), visits));
}

void profile_drop_node_values(struct profile *profile)
{
    for (uint32_t i = 0; i < profile->node_count; i++) {
        free(profile->nodes[i].sizes);
        profile->nodes[i].sizes = NULL;
    }
    for (uint32_t i = 0; i < profile->metric_count; i++)
        packed_clear(&profile->metrics[i].spreads);
    packed_clear(&profile->visits);
}
