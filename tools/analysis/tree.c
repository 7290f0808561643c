#include "tools/analysis/tree.h"

#include "core/mpi_library.h"
#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/tree/call_tree.h"

#include <string.h>

struct children children_of(const struct profile *profile)
{
    uint32_t count = profile->node_count;
    struct children children = {NONE, g_new(uint32_t, count), g_new(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        children.first[i] = children.next[i] = NONE;
    for (uint32_t i = count; i-- > 0;) {
        const struct node *node = &profile->nodes[i];
        if (!node->ranks_present || !node_kind_in_tree(node->kind))
            continue;
        uint32_t *list =
            node->parent == NONE ? &children.first_root : &children.first[node->parent];
        children.next[i] = *list;
        *list = i;
    }
    return children;
}

void children_clear(struct children *children)
{
    g_free(children->first);
    g_free(children->next);
    *children = (struct children){.first_root = NONE};
}

bool node_is_mpi_frame(const struct profile *profile, const struct node *node)
{
    if (!kind_is(node->kind, KIND_SAMPLED))
        return false;
    /* A function of the program's has a site. The frame of a call has only the call's name. */
    if (node->site == NONE)
        return node_is_sampled_call(node);
    uint32_t module = profile->sites[node->site].module;
    return module != NONE && library_is_mpi(basename(profile->modules[module].path));
}

bool node_is_in_runtime(const struct profile *profile, uint32_t node)
{
    while (node != NONE && profile->nodes[node].kind != NODE_CALL)
        node = profile->nodes[node].parent;
    return node != NONE;
}

static bool reads_as(const char *bytes, const char *text)
{
    g_autofree char *safe = text_safe(bytes);
    return strcmp(bytes, text) == 0 || strcmp(safe, text) == 0;
}

bool node_answers_to(const struct profile *profile, const struct node *node, const char *text,
                     GString *scratch)
{
    label_place(g_string_truncate(scratch, 0), profile, node->site);
    return reads_as(node->name, text) || (scratch->len && reads_as(scratch->str, text));
}

double *tree_times_in_run(const struct profile *profile)
{
    uint32_t sample_time = profile_frame_time(profile);
    /* Until its turn comes, a node's entry holds the time of starting MPI below it. */
    double *times = g_new0(double, profile->node_count);
    for (uint32_t i = profile->node_count; i-- > 0;) {
        const struct node *node = &profile->nodes[i];
        if (!node->ranks_present)
            continue;
        bool is_frame = kind_is(node->kind, KIND_SAMPLED) && node_kind_in_tree(node->kind);
        uint32_t metric = is_frame && sample_time != NONE ? sample_time : METRIC_MAIN_TIME;
        /* An interval belongs to no thread, but is counted by the one that ends it. */
        if (node->kind == NODE_INTERVAL)
            metric = METRIC_TIME;
        double time = (double)profile_spread(profile, metric, i).sum;
        double start = node_starts_mpi(node) ? time : times[i];
        uint32_t enclosing = profile_enclosing(profile, i);
        if (enclosing != NONE)
            times[enclosing] += start;
        times[i] = MAX(time - start, 0);
    }
    return times;
}

uint32_t tree_first_start(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (node_starts_mpi(&profile->nodes[i]))
            return i;
    return 0;
}

bool *tree_began_before_run(const struct profile *profile)
{
    bool *early = g_new0(bool, profile->node_count);
    uint32_t start = tree_first_start(profile);
    for (uint32_t i = profile->node_count; i-- > 0;) {
        early[i] |= node_starts_mpi(&profile->nodes[i]);
        if (early[i] && profile_enclosing(profile, i) != NONE)
            early[profile_enclosing(profile, i)] = true;
    }
    for (uint32_t i = 0; i < start; i++)
        early[i] |= kind_is(profile->nodes[i].kind, KIND_TIMED) &&
                    profile_spread(profile, METRIC_CALLS, i).max == 1;
    return early;
}

double *tree_critical_code(const struct profile *profile)
{
    uint32_t metric = profile_find_role(profile, ROLE_CRITICAL_TIME);
    double *critical = g_new0(double, profile->node_count);
    for (uint32_t i = profile->node_count; metric != NONE && i-- > 0;) {
        if (profile->nodes[i].kind == NODE_MPI)
            continue;
        critical[i] += (double)profile_spread(profile, metric, i).sum;
        if (profile_enclosing(profile, i) != NONE)
            critical[profile_enclosing(profile, i)] += critical[i];
    }
    return critical;
}
