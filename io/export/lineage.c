#include "io/export/lineage.h"

#include <inttypes.h>

struct lineage lineage_of(const struct profile *profile)
{
    uint32_t *depths = g_new(uint32_t, profile->node_count);
    uint32_t *heads = g_new(uint32_t, profile->node_count);
    for (uint32_t node = 0; node < profile->node_count; node++) {
        uint32_t parent = node_as_row(&profile->nodes[node]).parent;
        depths[node] = parent == NONE ? 0 : depths[parent] + 1;
        heads[node] = depths[node] > PATH_DEPTH ? heads[parent] : parent;
    }
    return (struct lineage){depths, heads};
}

void lineage_clear(struct lineage *lineage)
{
    g_free(lineage->depths);
    g_free(lineage->heads);
}

void lineage_append(const struct lineage *lineage, GString *text, uint32_t node, char separator,
                    void (*label)(GString *text, const void *context, uint32_t node),
                    const void *context)
{
    uint32_t ancestors[PATH_DEPTH], count = 0;
    for (uint32_t at = lineage->heads[node]; at != NONE; at = lineage->heads[at])
        ancestors[count++] = at;
    while (count > 0) {
        label(text, context, ancestors[--count]);
        g_string_append_c(text, separator);
    }
    if (lineage->depths[node] > PATH_DEPTH)
        g_string_append_printf(text, "(%" PRIu32 " more)%c", lineage->depths[node] - PATH_DEPTH,
                               separator);
    label(text, context, node);
}
