/* A profile's nodes, and the sites and modules that they refer to. */
#include "core/array.h"
#include "core/profile/storage.h"

static uint64_t hash_node(const struct node *node)
{
    uint64_t hash = hash_add(hash_text(node->name), (uint64_t)node->parent << 32 | node->site);
    return hash_add(hash_add(hash, node->number), node->kind);
}

static uint32_t find_node(const struct profile *profile, const struct node *identity, uint64_t hash)
{
    struct index_search search = index_search(&profile->storage->nodes.index, hash);
    while (index_next(&search))
        if (node_is(&profile->nodes[search.position], identity))
            return search.position;
    return NONE;
}

uint32_t profile_find_node(const struct profile *profile, const struct node *identity)
{
    return find_node(profile, identity, hash_node(identity));
}

bool profile_reserve_nodes(struct profile *profile, uint32_t count)
{
    struct catalog *catalog = &profile->storage->nodes;
    struct node *nodes = array_reserve(profile->nodes, &catalog->capacity, count, sizeof *nodes);
    if (nodes)
        profile->nodes = nodes;
    return nodes && index_reserve(&catalog->index, count);
}

uint32_t profile_add_node(struct profile *profile, const struct node *identity)
{
    uint64_t hash = hash_node(identity);
    uint32_t found = find_node(profile, identity, hash);
    if (found != NONE)
        return found;

    struct node node = {.parent = identity->parent,
                        .site = identity->site,
                        .kind = identity->kind,
                        .classes = identity->classes,
                        .number = identity->number,
                        .name = profile_keep_text(profile, identity->name)};
    if (!node.name)
        return NONE;
    if (node.kind == NODE_MPI && node.site < profile->site_count)
        profile->sites[node.site].callee = node.name;
    uint32_t index = catalog_add(&profile->storage->nodes, &profile->nodes, &profile->node_count,
                                 &node, sizeof node, hash);
    profile->part_count += index != NONE && kind_is(node.kind, KIND_PART);
    return index;
}

void profile_drop_node_index(struct profile *profile)
{
    index_clear(&profile->storage->nodes.index);
}

uint32_t profile_enclosing(const struct profile *profile, uint32_t node)
{
    uint32_t parent = profile->nodes[node].parent;
    if (parent == NONE || kind_is(profile->nodes[node].kind, KIND_PART))
        return NONE;
    unsigned unlike = node_kinds[profile->nodes[node].kind].traits ^
                      node_kinds[profile->nodes[parent].kind].traits;
    return unlike & (KIND_SAMPLED | KIND_OWN_CLOCK) ? NONE : parent;
}

void profile_subtract_children(const struct profile *profile, uint128 *by_node)
{
    /* A node comes before its children, so it is still whole when it is taken from its parent. */
    for (uint32_t node = 0; node < profile->node_count; node++) {
        uint32_t parent = profile_enclosing(profile, node);
        if (parent != NONE)
            by_node[parent] -= by_node[node] < by_node[parent] ? by_node[node] : by_node[parent];
    }
}

void profile_mark_ancestors(const struct profile *profile, bool *by_node)
{
    for (uint32_t node = profile->node_count; node-- > 0;)
        if (by_node[node] && profile->nodes[node].parent != NONE)
            by_node[profile->nodes[node].parent] = true;
}

uint64_t *profile_open_sizes(struct profile *profile, uint32_t node)
{
    if (!profile->nodes[node].sizes)
        profile->nodes[node].sizes = array_create(SIZE_CLASSES, sizeof(uint64_t));
    return profile->nodes[node].sizes;
}

bool profile_add_sizes(struct profile *profile, uint32_t node, const uint64_t *counts)
{
    for (int size = 0; counts && size < SIZE_CLASSES; size++) {
        if (counts[size] == 0)
            continue;
        uint64_t *sizes = profile_open_sizes(profile, node);
        if (!sizes)
            return false;
        sizes[size] += counts[size];
    }
    return true;
}

static uint64_t hash_site(const struct site *site)
{
    return hash_add(hash_add(0, site->offset), (uint64_t)site->module << 32 | site->caller);
}

uint32_t profile_find_site(const struct profile *profile, const struct site *identity)
{
    struct index_search search = index_search(&profile->storage->sites.index, hash_site(identity));
    while (index_next(&search)) {
        const struct site *site = &profile->sites[search.position];
        if (site->module == identity->module && site->caller == identity->caller &&
            site->offset == identity->offset)
            return search.position;
    }
    return NONE;
}

uint32_t profile_add_site(struct profile *profile, const struct site *identity)
{
    uint32_t found = profile_find_site(profile, identity);
    if (found != NONE)
        return found;

    struct site site = {.module = identity->module,
                        .caller = identity->caller,
                        .offset = identity->offset,
                        .function = "",
                        .file = ""};
    return catalog_add(&profile->storage->sites, &profile->sites, &profile->site_count, &site,
                       sizeof site, hash_site(&site));
}

uint32_t profile_add_resolved_site(struct profile *profile, const struct site *site)
{
    uint32_t index = profile_add_site(profile, site);
    if (index == NONE || *profile->sites[index].function || *profile->sites[index].file)
        return index;
    const char *function = profile_keep_text(profile, site->function);
    const char *file = profile_keep_text(profile, site->file);
    if (!function || !file)
        return NONE;
    profile->sites[index].function = function;
    profile->sites[index].file = file;
    profile->sites[index].line = site->line;
    return index;
}

bool profile_add_inlined(struct profile *profile, struct inlined inlined)
{
    struct inlined *all = array_reserve(profile->inlined, &profile->storage->inlined_capacity,
                                        profile->inlined_count + 1UL, sizeof *all);
    if (all)
        profile->inlined = all;
    inlined.function = profile_keep_text(profile, inlined.function);
    inlined.call_file = profile_keep_text(profile, inlined.call_file);
    if (!all || !inlined.function || !inlined.call_file)
        return false;
    all[profile->inlined_count++] = inlined;
    return true;
}

struct source_frame profile_source_frame(const struct profile *profile, const struct site *site,
                                         uint32_t level)
{
    struct source_frame frame = {site->function, site->file, site->line, site->is_own};
    if (level < site->inlined_count)
        frame.function = profile->inlined[site->first_inlined + level].function;
    if (level > 0) {
        const struct inlined *callee = &profile->inlined[site->first_inlined + level - 1];
        frame.file = callee->call_file;
        frame.line = callee->call_line;
        frame.is_own = callee->call_is_own;
    }
    return frame;
}

static uint64_t hash_module(const char *path, const char *build_id)
{
    return hash_text(*build_id ? build_id : path);
}

uint32_t profile_find_module(const struct profile *profile, const char *path, const char *build_id)
{
    struct index_search search =
        index_search(&profile->storage->modules.index, hash_module(path, build_id));
    while (index_next(&search)) {
        const struct module *module = &profile->modules[search.position];
        if (strcmp(module->build_id, build_id) == 0 &&
            (*build_id || strcmp(module->path, path) == 0))
            return search.position;
    }
    return NONE;
}

uint32_t profile_add_module(struct profile *profile, const char *path, const char *build_id)
{
    uint32_t found = profile_find_module(profile, path, build_id);
    if (found != NONE)
        return found;

    struct module module = {.path = profile_keep_text(profile, path),
                            .build_id = profile_keep_text(profile, build_id),
                            .rank = INT32_MAX};
    if (!module.path || !module.build_id)
        return NONE;
    return catalog_add(&profile->storage->modules, &profile->modules, &profile->module_count,
                       &module, sizeof module, hash_module(path, build_id));
}
