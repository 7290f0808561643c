#include "tools/analysis/quote.h"

#include "tools/analysis/picking.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* The nodes whose values the command adds up. */
static GArray *pick_nodes(const struct profile *profile, const char *text, uint32_t metric)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *covered = g_new0(bool, profile->node_count);
    g_autofree bool *picked = g_new0(bool, profile->node_count);
    if (text)
        pick_exactly(profile, text, picked);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t parent = profile_enclosing(profile, i);
        bool is_inside = parent != NONE && covered[parent];
        covered[i] = is_inside || picked[i];
        if (picked[i] && !(is_inside && metric_includes_children(&profile->metrics[metric])))
            g_array_append_val(nodes, i);
    }
    return nodes;
}

bool quote_read(struct quote *quote, struct inquiry *inquiry, const struct panelist *member,
                const char *text, uint32_t metric)
{
    const struct panel *panel = inquiry->panel;
    g_autoptr(GArray) nodes = pick_nodes(inquiry->profile, text, metric);
    g_autofree uint64_t *values = g_new(uint64_t, inquiry->profile->node_count);
    double others = 0;
    *quote = (struct quote){.least = INFINITY};
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        if (m->role != member->role || (text && !m->rank.has_rows))
            continue;
        double value = text ? 0 : (double)m->rank.totals[TOTAL_USEFUL];
        if (text)
            panel_read_values(inquiry, &m->rank, metric, values);
        for (unsigned i = 0; i < nodes->len; i++)
            value += (double)values[g_array_index(nodes, uint32_t, i)];
        if (m == member) {
            quote->own = value;
            continue;
        }
        quote->least = fmin(quote->least, value);
        quote->most = fmax(quote->most, value);
        quote->mean += m->weight * value;
        others += m->weight;
    }
    quote->mean /= fmax(others, 1);
    return others > 0 && (!text || member->rank.has_rows);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
