/* A profile's metrics and their spreads. */
#include "core/array.h"
#include "core/profile/storage.h"

enum metric_extent metric_extent(const struct metric *metric)
{
    static const char *const with_children[] = {"time", "main_time", "samples", "sample_time"};
    if (strncmp(metric->name, "peak_", strlen("peak_")) == 0)
        return EXTENT_PEAK;
    for (size_t i = 0; i < COUNT_OF(with_children); i++)
        if (strcmp(metric->name, with_children[i]) == 0)
            return EXTENT_WITH_CHILDREN;
    /* The optional ones are counters, read at the start and end of a visit. */
    return metric->optional ? EXTENT_WITH_CHILDREN : EXTENT_NODE;
}

uint32_t profile_find_metric(const struct profile *profile, const char *name)
{
    struct index_search search = index_search(&profile->storage->metrics.index, hash_text(name));
    while (index_next(&search))
        if (strcmp(profile->metrics[search.position].name, name) == 0)
            return search.position;
    return NONE;
}

uint32_t profile_add_metric(struct profile *profile, const char *name, enum unit unit,
                            bool optional)
{
    uint32_t found = profile_find_metric(profile, name);
    if (found != NONE)
        return found;

    struct metric metric = {.name = profile_keep_text(profile, name),
                            .unit = unit,
                            .optional = optional,
                            .ranks = optional ? 0 : profile->rank_count,
                            .first_rank = optional ? 0 : profile->first_rank};
    struct table *table = &profile->storage->metrics;
    uint32_t count = profile->metric_count;
    struct metric *metrics =
        array_reserve(profile->metrics, &table->capacity, count + 1UL, sizeof metric);
    if (!metrics)
        return NONE;
    profile->metrics = metrics;
    if (!metric.name || !index_add(&table->index, hash_text(name), count))
        return NONE;
    metrics[count] = metric;
    return profile->metric_count++;
}

bool profile_extend_spreads(struct profile *profile)
{
    struct profile_storage *storage = profile->storage;
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        struct metric *metric = &profile->metrics[i];
        if (!metric->spreads)
            continue;
        size_t capacity = storage->spread_capacity;
        struct spread *spreads =
            array_reserve(metric->spreads, &capacity, storage->nodes.capacity, sizeof *spreads);
        if (!spreads)
            return false;
        metric->spreads = spreads;
        spreads[profile->node_count] = (struct spread){0};
    }
    storage->spread_capacity = storage->nodes.capacity;
    return true;
}

struct spread *profile_open_spreads(struct profile *profile, uint32_t metric)
{
    struct spread **spreads = &profile->metrics[metric].spreads;
    if (!*spreads)
        *spreads = array_create(profile->storage->spread_capacity, sizeof **spreads);
    return *spreads;
}

struct spread profile_spread(const struct profile *profile, uint32_t metric, uint32_t node)
{
    return metric_spread(&profile->metrics[metric], node);
}
