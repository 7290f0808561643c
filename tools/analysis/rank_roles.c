#include "tools/analysis/rank_roles.h"

#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"

#include <math.h>

enum { WIDEST_NAME = 40 };

void rank_roles_clear(struct rank_roles *roles)
{
    for (uint32_t i = 0; i < roles->count; i++) {
        g_array_unref(roles->roles[i].ranks);
        g_free(roles->roles[i].executable);
        g_free(roles->roles[i].code);
    }
    g_free(roles->roles);
    *roles = (struct rank_roles){0};
}

void label_rank_role(GString *label, const struct rank_roles *roles, uint32_t index)
{
    const struct rank_role *role = &roles->roles[index];
    const int32_t *ranks = &g_array_index(role->ranks, int32_t, 0);
    if (roles->is_whole || role->size == role->ranks->len)
        label_ranks(label, ranks, role->ranks->len);
    else
        g_string_append_printf(label, "about %s like rank %d",
                               units_counted((uint64_t)lround(role->size), "rank").text, ranks[0]);
    const char *name = role->executable;
    for (uint32_t i = 0; i < roles->count; i++)
        if (i != index && strcmp(roles->roles[i].executable, role->executable) == 0)
            name = role->code;
    g_autofree char *shortened = text_shorten(name, WIDEST_NAME);
    if (*name)
        g_string_append_printf(label, " (%s)", shortened);
}
