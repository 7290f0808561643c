#include "reduce/map.h"

#include "core/array.h"
#include "reduce/overflow.h"

#include <stdlib.h>
#include <string.h>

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
    /* An index names an earlier entry. NOLINTNEXTLINE(clang-analyzer-core.NullDereference) */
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
    kept->kind = module->kind;
    return index;
}

/* Fails too if `number` is NONE. */
static bool append(uint32_t **numbers, uint32_t *count, size_t *room, uint32_t number)
{
    uint32_t *grown =
        number == NONE ? NULL : array_reserve(*numbers, room, *count + 1UL, sizeof *grown);
    if (!grown)
        return false;
    grown[(*count)++] = number;
    *numbers = grown;
    return true;
}

bool matching_add_module(struct matching *matching, const struct module *module)
{
    return append(&matching->modules, &matching->module_count, &matching->module_room,
                  add_module(matching->whole, module));
}

/* In `sites`: the whole lacks it, and gets it only if a node that stays has it. */
#define SPARE_SITE (NONE - 1)

static bool has_all_paths(const struct matching *matching)
{
    return matching->whole->part_count >= matching->limits.paths;
}

/* Most sites are callers, which must not grow with the ranks once their paths no longer do. */
static uint32_t find_or_spare(struct matching *matching, struct site site)
{
    struct site *spares = array_reserve(matching->spare_sites, &matching->spare_room,
                                        matching->site_count + 1UL, sizeof *spares);
    if (!spares)
        return NONE;
    matching->spare_sites = spares;
    site.function = site.file = "";
    spares[matching->site_count] = site;
    site.caller = follow(matching->sites, site.caller);
    uint32_t found = profile_find_site(matching->whole, &site);
    return found == NONE ? SPARE_SITE : found;
}

static uint32_t add_site(struct matching *matching, struct site site)
{
    site.caller = follow(matching->sites, site.caller);
    return profile_add_resolved_site(matching->whole, &site);
}

bool matching_add_site(struct matching *matching, struct site site)
{
    site.module = follow(matching->modules, site.module);
    return append(&matching->sites, &matching->site_count, &matching->site_room,
                  has_all_paths(matching) ? find_or_spare(matching, site)
                                          : add_site(matching, site));
}

/* Adds a spare site, from its outermost caller on. False if memory is short. */
static bool take_site(struct matching *matching, uint32_t site)
{
    while (follow(matching->sites, site) == SPARE_SITE) {
        uint32_t outer = site;
        while (follow(matching->sites, matching->spare_sites[outer].caller) == SPARE_SITE)
            outer = matching->spare_sites[outer].caller;
        matching->sites[outer] = add_site(matching, matching->spare_sites[outer]);
        if (matching->sites[outer] == NONE)
            return false;
    }
    return true;
}

static bool is_at_limit(const struct matching *matching, enum node_kind kind)
{
    const struct profile *whole = matching->whole;
    return kind_is(kind, KIND_PART)
               ? has_all_paths(matching)
               : whole->node_count - whole->part_count >= matching->limits.nodes;
}

static uint32_t place_node(struct matching *matching, struct node node, bool *folded)
{
    struct profile *whole = matching->whole;
    const struct profile_map *map = &matching->map;
    if (!kind_is(node.kind, KIND_PART) && !take_site(matching, node.site))
        return NONE;
    node.parent = follow(map->nodes, node.parent);
    node.site = follow(matching->sites, node.site);
    /* Ranks mostly meet their paths in the same order, which saves hashing the name. */
    uint32_t next = map->node_count ? map->nodes[map->node_count - 1] + 1 : 0;
    if (!*folded && next < whole->node_count && node_is(&whole->nodes[next], &node))
        return next;
    if (!*folded && is_at_limit(matching, node.kind) && overflow_may_fold(&node))
        *folded = profile_find_node(whole, &node) == NONE;
    if (*folded)
        node = overflow_of_node(&node);
    return profile_add_node(whole, &node);
}

bool matching_add_node(struct matching *matching, struct node node)
{
    struct profile_map *map = &matching->map;
    size_t count = map->node_count + 1UL;
    bool *folded = array_reserve(matching->folded, &matching->folded_room, count, sizeof *folded);
    matching->folded = folded ? folded : matching->folded;
    uint32_t *nodes = array_reserve(map->nodes, &matching->node_room, count, sizeof *nodes);
    map->nodes = nodes ? nodes : map->nodes;
    if (!folded || !nodes)
        return false;
    folded[map->node_count] = node.parent != NONE && folded[node.parent];
    bool goes = folded[map->node_count] && kind_is(node.kind, KIND_PART);
    uint32_t place = goes ? NONE : place_node(matching, node, &folded[map->node_count]);
    if (place == NONE && !goes)
        return false;
    nodes[map->node_count++] = place;
    return true;
}

bool matching_add_metric(struct matching *matching, const struct metric *metric)
{
    struct profile *whole = matching->whole;
    uint32_t index = profile_add_metric(whole, *metric);
    if (index != NONE && whole->metrics[index].role != metric->role &&
        profile_warn(whole,
                     "the values of '%.60s' are wrong: that is a counter of the program's on some "
                     "ranks, and a metric of the profiler's on others. Rename the counter",
                     metric->name))
        return false;
    return append(&matching->map.metrics, &matching->map.metric_count, &matching->metric_room,
                  index);
}

void matching_end(struct matching *matching, struct profile_map *map)
{
    if (map)
        *map = matching->map;
    else
        profile_map_clear(&matching->map);
    free(matching->modules);
    free(matching->sites);
    free(matching->spare_sites);
    free(matching->folded);
    *matching = (struct matching){0};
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

static void renumber_entries(const struct table_schema *table, struct entries entries,
                             const struct profile_map *map)
{
    for (const struct table_field *field = table->fields; field->name; field++)
        for (uint32_t i = 0; field_is_node(field) && i < entries.count; i++) {
            char *entry = entries.first + i * table->record_size;
            field_set(field, entry, follow(map->nodes, (uint32_t)field_get(field, entry)));
        }
}

enum status rank_renumber(struct rank *rank, const struct profile_map *map,
                          const struct profile *whole)
{
    enum status status = rank->has_rows ? renumber_columns(rank, map, whole) : STATUS_OK;
    if (status)
        return status;
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        renumber_entries(&rank_tables[id].table, rank_entries(rank, &rank_tables[id]), map);
    return STATUS_OK;
}
