/* A profile's start and end. */
#include "core/profile/storage.h"

#include <stdlib.h>

struct profile *profile_create(void)
{
    struct profile *profile = calloc(1, sizeof *profile);
    struct profile_storage *storage = calloc(1, sizeof *storage);
    if (!profile || !storage) {
        free(profile);
        free(storage);
        return NULL;
    }
    profile->storage = storage;
    for (size_t i = 0; i < BUILT_IN_METRICS; i++) {
        if (profile_add_metric(profile, metric_of_role(ROLE_CALLS + i, NULL)) == NONE) {
            profile_destroy(profile);
            return NULL;
        }
    }
    return profile;
}

static void free_catalog(struct catalog *catalog, void *items)
{
    index_clear(&catalog->index);
    free(items);
}

void profile_destroy(struct profile *profile)
{
    if (!profile)
        return;
    profile_drop_node_values(profile);
    for (uint32_t i = 0; i < profile->warning_count; i++)
        free((char *)profile->warnings[i].text);

    struct profile_storage *storage = profile->storage;
    free_catalog(&storage->nodes, profile->nodes);
    free_catalog(&storage->sites, profile->sites);
    free_catalog(&storage->modules, profile->modules);
    free_catalog(&storage->metrics, profile->metrics);
    free_catalog(&storage->facts, profile->facts);
    free_catalog(&storage->warnings, profile->warnings);
    free(profile->inlined);
    while (storage->blocks) {
        struct text_block *block = storage->blocks;
        storage->blocks = block->next;
        free(block);
    }
    free(storage);
    free(profile);
}
