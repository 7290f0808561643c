#include "tools/analysis/throttled.h"

#include "io/text/safe.h"
#include "io/text/units.h"

#include <glib.h>

enum { MOST_NAMED = 3, WIDEST_NAME = 60 };

uint128 throttled_calls(const struct profile *profile, uint32_t node)
{
    if (profile->nodes[node].kind != NODE_FUNCTION)
        return 0;
    return profile_role_spread(profile, ROLE_UNTIMED_CALLS, node).sum;
}

/* Lists those below `scope`, or all if that is null. Returns how many names there are. */
static unsigned list_names(GString *list, const struct profile *profile, const uint32_t *scope)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if ((scope && node->parent != *scope) || !throttled_calls(profile, i) ||
            !g_hash_table_add(seen, (void *)node->name) || g_hash_table_size(seen) > MOST_NAMED)
            continue;
        g_autofree char *name = text_shorten(node->name, WIDEST_NAME);
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
    }
    unsigned count = g_hash_table_size(seen);
    if (count > MOST_NAMED)
        g_string_append_printf(list, " and %s more", units_count(count - MOST_NAMED).text);
    return count;
}

enum status throttled_warn(struct profile *profile)
{
    g_autoptr(GString) names = g_string_new(NULL);
    if (!list_names(names, profile, NULL))
        return STATUS_OK;
    return profile_warn(profile,
                        "tiny hot functions were throttled: %s. All their calls are counted, but "
                        "the time of those under untimed_calls, even of a long one, went to their "
                        "callers. To time all, run with --throttle 0",
                        names->str);
}

char *throttled_caveat(const struct profile *profile, uint32_t scope)
{
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned count = list_names(names, profile, &scope);
    if (!count)
        return NULL;
    return g_strdup_printf("That time includes the untimed calls of the throttled %s %s, and may "
                           "lie in them: run with --throttle 0 to tell.",
                           count == 1 ? "function" : "functions", names->str);
}
