#include "tools/analysis/stalls.h"

#include "core/runtime_library.h"
#include "tools/analysis/panel.h"
#include "tools/analysis/tree.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

static const struct site *site_of_frame(const struct profile *profile, uint32_t node)
{
    const struct node *frame = &profile->nodes[node];
    return frame->kind == NODE_SAMPLE && frame->site != NONE ? &profile->sites[frame->site] : NULL;
}

uint32_t stall_named_frame(const struct profile *profile, uint32_t call)
{
    for (uint32_t node = call; node != NONE; node = profile->nodes[node].parent) {
        const struct site *site = site_of_frame(profile, node);
        if (site && *site->function &&
            (site->module == NONE ||
             !library_is_runtime(basename(profile->modules[site->module].path))))
            return node;
    }
    return profile->nodes[call].parent == NONE ? call : profile->nodes[call].parent;
}

static uint32_t own_frame(const struct profile *profile, uint32_t call)
{
    for (uint32_t node = call; node != NONE; node = profile->nodes[node].parent)
        if (site_of_frame(profile, node) && site_of_frame(profile, node)->is_own)
            return node;
    return stall_named_frame(profile, call);
}

static double sum_at(const struct profile *profile, enum metric_role role, uint32_t node)
{
    return (double)profile_role_spread(profile, role, node).sum;
}

static double time_of_other_threads(const struct profile *profile)
{
    uint32_t all = profile_frame_time(profile);
    uint32_t on_main = profile_find_role(profile, ROLE_MAIN_FRAME_TIME);
    double time = 0;
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (profile->nodes[i].kind == NODE_SAMPLE && profile_enclosing(profile, i) == NONE)
            time += (double)profile_spread(profile, all, i).sum -
                    (double)profile_spread(profile, on_main, i).sum;
    return time;
}

/* The findings about OpenMP have its barriers and locks. */
static bool is_in_team(const struct profile *profile, uint32_t node)
{
    while (node != NONE && !kind_is(profile->nodes[node].kind, KIND_PARALLEL))
        node = profile->nodes[node].parent;
    return node != NONE;
}

static bool may_count(const struct profile *profile, uint32_t node)
{
    enum block_cause cause = block_cause_of(profile->nodes[node].number);
    return profile->nodes[node].kind == NODE_SYSTEM_CALL && cause != BLOCK_OTHER &&
           cause != BLOCK_DEVICE && !node_is_in_runtime(profile, node) &&
           !(cause == BLOCK_LOCK && is_in_team(profile, node));
}

static bool may_be_for_thread(enum block_cause cause)
{
    return cause != BLOCK_FILE && cause != BLOCK_FILE_LOCK && cause != BLOCK_PAGE &&
           cause != BLOCK_TERMINAL;
}

/* One function may be reached by many paths. */
static uint64_t key_of(const struct profile *profile, uint32_t function, enum block_cause cause)
{
    return (uint64_t)profile->nodes[function].site * BLOCK_CAUSES + cause + 1;
}

static void add_call(struct stall *stall, const struct profile *profile, uint32_t call)
{
    double time = sum_at(profile, ROLE_MAIN_FRAME_TIME, call);
    double main_share = time / MAX(sum_at(profile, ROLE_FRAME_TIME, call), 1);
    if (stall->time == 0 || time > sum_at(profile, ROLE_MAIN_FRAME_TIME, stall->heaviest)) {
        stall->heaviest = call;
        stall->function = own_frame(profile, call);
    }
    stall->cause = block_cause_of(profile->nodes[call].number);
    stall->time += time;
    stall->blocked += main_share * sum_at(profile, ROLE_BLOCKED_TIME, call);
    stall->samples += main_share * (sum_at(profile, ROLE_SAMPLES, call) +
                                    sum_at(profile, ROLE_BLOCKED_SAMPLES, call));
}

/* Gives each node the index of its stall in the result. */
static GArray *group_calls(const struct profile *profile, uint32_t *of_node)
{
    GArray *groups = g_array_new(FALSE, TRUE, sizeof(struct stall));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        of_node[i] = NONE;
        if (!may_count(profile, i))
            continue;
        void *key = GSIZE_TO_POINTER(
            key_of(profile, own_frame(profile, i), block_cause_of(profile->nodes[i].number)));
        if (!g_hash_table_contains(places, key)) {
            g_hash_table_insert(places, key, GUINT_TO_POINTER(groups->len));
            g_array_set_size(groups, groups->len + 1);
        }
        of_node[i] = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
        add_call(&g_array_index(groups, struct stall, of_node[i]), profile, i);
    }
    return groups;
}

static void read_members(struct stalls *stalls, struct inquiry *inquiry, uint32_t metric)
{
    const struct panel *panel = inquiry->panel;
    g_autofree uint64_t *values = g_new(uint64_t, inquiry->profile->node_count);
    for (uint32_t i = 0; i < stalls->count; i++)
        stalls->all[i].by_member = g_new0(struct stall_part, panel->count);
    for (uint32_t member = 0; member < panel->count; member++) {
        panel_read_values(inquiry, &panel->members[member].rank, metric, values);
        for (uint32_t node = 0; node < inquiry->profile->node_count; node++)
            if (stalls->of_node[node] != NONE)
                stalls->all[stalls->of_node[node]].by_member[member].time += (double)values[node];
        for (struct stall *stall = stalls->all; stall < stalls->all + stalls->count; stall++)
            stall->by_member[member].in_heaviest = (double)values[stall->heaviest];
    }
}

struct stalls stalls_find(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    uint32_t metric = profile_find_role(profile, ROLE_MAIN_FRAME_TIME);
    struct stalls stalls = {0};
    if (metric == NONE || profile_frame_time(profile) == NONE)
        return stalls;
    stalls.of_node = g_new0(uint32_t, profile->node_count);
    g_autoptr(GArray) groups = group_calls(profile, stalls.of_node);
    double thread_time = time_of_other_threads(profile);
    struct shortlist heaviest = {.most = MOST_STALLS};
    for (uint32_t i = 0; i < groups->len; i++) {
        const struct stall *stall = &g_array_index(groups, struct stall, i);
        if (stall->time >= inquiry->least_gain &&
            !(may_be_for_thread(stall->cause) &&
              threads_worked_meanwhile(stall->time, thread_time)))
            shortlist_add(&heaviest, i, stall->time);
    }
    for (; stalls.count < heaviest.count; stalls.count++)
        stalls.all[stalls.count] =
            g_array_index(groups, struct stall, heaviest.indexes[stalls.count]);
    for (uint32_t node = 0; node < profile->node_count; node++) {
        uint32_t place = 0;
        while (place < heaviest.count && heaviest.indexes[place] != stalls.of_node[node])
            place++;
        stalls.of_node[node] = place < heaviest.count ? place : NONE;
    }
    if (inquiry->panel && stalls.count)
        read_members(&stalls, inquiry, metric);
    return stalls;
}

void stalls_clear(struct stalls *stalls)
{
    for (uint32_t i = 0; i < stalls->count; i++)
        g_free(stalls->all[i].by_member);
    g_free(stalls->of_node);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
