#include "tools/viewer/views/site_origins.h"

#include "io/text/labels.h"

static const double nearly_all = 0.95;

struct origin {
    uint32_t group;
    struct frame frame;
    double time;
};

static int by_line(const void *left, const void *right)
{
    const struct origin *a = left, *b = right;
    return a->group == b->group ? frames_compare(a->frame, b->frame) : COMPARE(a->group, b->group);
}

static GArray *list_paths(const struct groups *groups, const struct profile *profile)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct origin));
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *path = &profile->nodes[i];
        if (path->kind != NODE_CALL_PATH || groups->group_of[path->parent] == NONE)
            continue;
        g_autoptr(GArray) frames = frames_of(profile, path);
        unsigned own = frames_find_own(frames, 0);
        struct origin origin = {groups->group_of[path->parent], frame_at(frames, own),
                                1 + (double)profile_spread(profile, METRIC_TIME, i).sum};
        if (own > 0)
            g_array_append_val(list, origin);
    }
    g_array_sort(list, by_line);
    return list;
}

static char *describe(const struct profile *profile, struct origin best, double all)
{
    if (!frame_is_named(best.frame) || !best.frame.source.line)
        return NULL;
    GString *text = g_string_new(NULL);
    label_frame(text, ", from ", profile, best.frame);
    g_string_append(text, best.time < nearly_all * all ? " and elsewhere" : "");
    return g_string_free(text, FALSE);
}

GPtrArray *site_origins(const struct groups *groups, const struct profile *profile)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(texts, (int)groups->profile->node_count);
    g_autoptr(GArray) list = list_paths(groups, profile);
    const struct origin *paths = (const void *)list->data;
    for (unsigned i = 0; i < list->len;) {
        struct origin best = {.group = paths[i].group}, line = {0};
        double all = 0;
        for (; i < list->len && paths[i].group == best.group; i++) {
            double so_far = by_line(&line, &paths[i]) == 0 ? line.time : 0;
            line = paths[i];
            all += line.time;
            line.time += so_far;
            if (line.time > best.time)
                best = line;
        }
        texts->pdata[best.group] = describe(profile, best, all);
    }
    return texts;
}
