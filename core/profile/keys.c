#include "core/profile/keys.h"

#include "core/array.h"
#include "core/hash.h"

#include <stdlib.h>

static uint64_t *site_keys(const struct profile *profile)
{
    uint64_t *keys = array_create(profile->site_count, sizeof *keys);
    for (uint32_t i = 0; keys && i < profile->site_count; i++) {
        const struct site *site = &profile->sites[i];
        uint64_t key = hash_add(site->caller == NONE ? 0 : keys[site->caller], site->offset);
        if (site->module != NONE) {
            const struct module *module = &profile->modules[site->module];
            key = hash_add(key, hash_text(*module->build_id ? module->build_id : module->path));
        }
        keys[i] = key;
    }
    return keys;
}

uint32_t *node_keys(const struct profile *profile)
{
    uint64_t *sites = site_keys(profile);
    uint32_t *keys = sites ? array_create(profile->node_count, sizeof *keys) : NULL;
    for (uint32_t i = 0; keys && i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        uint64_t key = hash_add(hash_text(node->name), node->kind);
        key = hash_add(key, node->number);
        key = hash_add(key, node->site == NONE ? 0 : sites[node->site]);
        keys[i] = (uint32_t)hash_add(key, node->parent == NONE ? 0 : keys[node->parent]) | 1;
    }
    free(sites);
    return keys;
}
