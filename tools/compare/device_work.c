#include "tools/compare/device_work.h"

#include <math.h>

static void add_run(struct device_work *work, GArray *named, GHashTable *ends,
                    const struct profile *profile, int run)
{
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (!kind_is(node->kind, KIND_OWN_CLOCK))
            continue;
        unsigned end = GPOINTER_TO_UINT(g_hash_table_lookup(ends, node->name));
        if (!end)
            end = g_array_append_vals(named, &(struct work_change){.name = node->name}, 1)->len;
        g_hash_table_insert(ends, (void *)node->name, GUINT_TO_POINTER(end));
        double time = spread_mean(profile_spread(profile, METRIC_TIME, i), profile->rank_count);
        g_array_index(named, struct work_change, end - 1).times[run] += time;
        bool is_copy = node->kind == NODE_DEVICE_COPY || node->kind == NODE_DEVICE_FILL;
        (is_copy ? &work->copies : &work->kernels)->times[run] += time;
    }
}

struct device_work device_work_compare(const struct profile *first, const struct profile *last)
{
    struct device_work work = {.kernels.name = "kernels", .copies.name = "copies"};
    GArray *named = g_array_new(FALSE, FALSE, sizeof(struct work_change));
    g_autoptr(GHashTable) ends = g_hash_table_new(g_str_hash, g_str_equal);
    add_run(&work, named, ends, first, 0);
    add_run(&work, named, ends, last, 1);
    work.count = named->len;
    work.by_name = (struct work_change *)(void *)g_array_free(named, FALSE);
    return work;
}

const struct work_change *device_work_largest(const struct device_work *work, double scale,
                                              bool either_way)
{
    const struct work_change *largest = NULL;
    double most = 0;
    for (size_t i = 0; i < work->count; i++) {
        double change = work->by_name[i].times[1] - scale * work->by_name[i].times[0];
        change = either_way ? fabs(change) : change;
        if (change > most) {
            most = change;
            largest = &work->by_name[i];
        }
    }
    return largest;
}
