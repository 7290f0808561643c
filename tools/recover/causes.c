#include "tools/recover/causes.h"

#include "core/profile/keys.h"

#include <glib.h>
#include <stdlib.h>

struct causes {
    GHashTable *nodes; /* by key: a node plus one, or 0 where two have that key */
    uint32_t *wholes;  /* by node: the MPI node of a call path, or NONE */
    struct rank_source source;
};

struct causes *causes_create(const struct profile *profile)
{
    struct causes *causes = g_new0(struct causes, 1);
    causes->nodes = g_hash_table_new(NULL, NULL);
    causes->wholes = g_new(uint32_t, profile->node_count);
    uint32_t *keys = node_keys(profile);
    for (uint32_t node = 0; keys && node < profile->node_count; node++) {
        void *key = GUINT_TO_POINTER(keys[node]);
        causes->wholes[node] = node_part_of(&profile->nodes[node]);
        if (profile->nodes[node].kind == NODE_MPI || causes->wholes[node] != NONE)
            g_hash_table_insert(
                causes->nodes, key,
                GUINT_TO_POINTER(g_hash_table_contains(causes->nodes, key) ? 0 : node + 1));
    }
    free(keys);
    return causes;
}

void causes_destroy(struct causes *causes)
{
    if (!causes)
        return;
    g_hash_table_unref(causes->nodes);
    g_free(causes->wholes);
    g_free(causes);
}

void causes_name_rank(const struct causes *causes, struct rank *rank)
{
    for (uint32_t i = 0; i < rank->wait_count; i++) {
        struct wait *wait = &rank->waits[i];
        wait->cause_node = GPOINTER_TO_UINT(g_hash_table_lookup(
                               causes->nodes, GUINT_TO_POINTER(wait->cause_key))) -
                           1;
        wait->cause_path = NONE;
        if (wait->cause_node != NONE && causes->wholes[wait->cause_node] != NONE) {
            wait->cause_path = wait->cause_node;
            wait->cause_node = causes->wholes[wait->cause_path];
        }
    }
}

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct causes *causes = context;
    enum status status = causes->source.next(causes->source.context, rank, done);
    if (!status && !*done)
        causes_name_rank(causes, rank);
    return status;
}

struct rank_source causes_name(struct causes *causes, struct rank_source source)
{
    causes->source = source;
    return (struct rank_source){next_rank, causes};
}
