#include "reduce/map.h"

#include "core/array.h"

#include <stdlib.h>
#include <string.h>

struct matching {
    struct profile *whole;
    const struct profile *part;
    uint32_t *modules, *sites;
};

enum status profile_map_create(struct profile_map *map, uint32_t node_count, uint32_t metric_count)
{
    *map = (struct profile_map){.nodes = array_create(node_count, sizeof *map->nodes),
                                .metrics = array_create(metric_count, sizeof *map->metrics),
                                .node_count = node_count,
                                .metric_count = metric_count};
    if (map->nodes && map->metrics)
        return STATUS_OK;
    profile_map_clear(map);
    status_no_memory();
    return STATUS_NO_MEMORY;
}

void profile_map_clear(struct profile_map *map)
{
    free(map->nodes);
    free(map->metrics);
    *map = (struct profile_map){0};
}

static uint32_t follow(const uint32_t *map, uint32_t index)
{
    return index == NONE ? NONE : map[index];
}

static uint32_t add_module(struct profile *whole, const struct module *module)
{
    uint32_t index = profile_add_module(whole, module->path, module->build_id);
    if (index == NONE || whole->modules[index].rank <= module->rank)
        return index;
    struct module *kept = &whole->modules[index];
    if (strcmp(kept->path, module->path) != 0) {
        const char *path = profile_keep_text(whole, module->path);
        if (!path)
            return NONE;
        kept->path = path;
    }
    kept->rank = module->rank;
    return index;
}

static bool match_modules(const struct matching *matching)
{
    for (uint32_t i = 0; i < matching->part->module_count; i++) {
        matching->modules[i] = add_module(matching->whole, &matching->part->modules[i]);
        if (matching->modules[i] == NONE)
            return false;
    }
    return true;
}

static bool match_sites(const struct matching *matching)
{
    for (uint32_t i = 0; i < matching->part->site_count; i++) {
        struct site site = matching->part->sites[i];
        site.module = follow(matching->modules, site.module);
        site.caller = follow(matching->sites, site.caller);
        matching->sites[i] = profile_add_resolved_site(matching->whole, &site);
        if (matching->sites[i] == NONE)
            return false;
    }
    return true;
}

static bool match_nodes(const struct matching *matching, uint32_t *nodes)
{
    struct profile *whole = matching->whole;
    uint32_t next = 0;
    for (uint32_t i = 0; i < matching->part->node_count; i++) {
        struct node node = matching->part->nodes[i];
        node.parent = follow(nodes, node.parent);
        node.site = follow(matching->sites, node.site);
        /* Ranks mostly meet their paths in the same order, which saves hashing the name. */
        if (next >= whole->node_count || !node_is(&whole->nodes[next], &node))
            next = profile_add_node(whole, &node);
        if (next == NONE)
            return false;
        nodes[i] = next++;
    }
    return true;
}

static bool match_metrics(const struct matching *matching, uint32_t *metrics)
{
    for (uint32_t i = 0; i < matching->part->metric_count; i++) {
        const struct metric *metric = &matching->part->metrics[i];
        metrics[i] =
            profile_add_metric(matching->whole, metric->name, metric->unit, metric->optional);
        if (metrics[i] == NONE)
            return false;
    }
    return true;
}

enum status profile_unite(struct profile *whole, const struct profile *part,
                          struct profile_map *map)
{
    struct matching matching = {.whole = whole, .part = part};
    enum status status = profile_map_create(map, part->node_count, part->metric_count);
    if (status)
        return status;
    matching.modules = array_create(part->module_count, sizeof *matching.modules);
    matching.sites = array_create(part->site_count, sizeof *matching.sites);
    if (!matching.modules || !matching.sites || !match_modules(&matching) ||
        !match_sites(&matching) || !match_nodes(&matching, map->nodes) ||
        !match_metrics(&matching, map->metrics))
        status = status_no_memory();
    free(matching.modules);
    free(matching.sites);
    if (status)
        profile_map_clear(map);
    return status;
}

static enum status renumber_columns(struct rank *rank, const struct profile_map *map,
                                    const struct profile *whole)
{
    uint32_t count = whole ? whole->metric_count : 0;
    for (uint32_t i = 0; i < rank->column_count; i++)
        count = map->metrics[i] < count ? count : map->metrics[i] + 1;
    struct column *columns = array_create(count, sizeof *columns);
    if (!columns)
        return status_no_memory();
    for (uint32_t i = 0; i < rank->column_count; i++)
        columns[map->metrics[i]] = rank->columns[i];
    for (uint32_t i = 0; whole && i < whole->metric_count; i++)
        columns[i].measured |= !whole->metrics[i].optional;
    free(rank->columns);
    rank->columns = columns;
    rank->column_count = count;
    return STATUS_OK;
}

enum status rank_renumber(struct rank *rank, const struct profile_map *map,
                          const struct profile *whole)
{
    enum status status = rank->has_rows ? renumber_columns(rank, map, whole) : STATUS_OK;
    if (status)
        return status;
    for (uint32_t i = 0; i < rank->row_count; i++)
        rank->rows[i].node = map->nodes[rank->rows[i].node];
    for (uint32_t i = 0; i < rank->position_count; i++)
        rank->positions[i].node = follow(map->nodes, rank->positions[i].node);
    for (uint32_t i = 0; i < rank->timeline.event_count; i++)
        rank->timeline.events[i].node = map->nodes[rank->timeline.events[i].node];
    return STATUS_OK;
}
