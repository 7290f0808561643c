#include "io/rank_view.h"

#include "core/profile/accumulate.h"
#include "io/gaps.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

/* g_memdup() takes no more than 4 GiB. */
static void *copy_of(const void *bytes, size_t size)
{
    return size ? memcpy(g_malloc(size), bytes, size) : NULL;
}

static void borrow(struct rank_view *view, const struct profile *whole)
{
    struct profile *profile = &view->profile;
    *profile = *whole;
    if (!view->spoils_nodes)
        profile->nodes = copy_of(whole->nodes, whole->node_count * sizeof *whole->nodes);
    profile->metrics = copy_of(whole->metrics, whole->metric_count * sizeof *whole->metrics);
    profile->visits = (struct packed){0};
    for (uint32_t node = 0; node < profile->node_count; node++)
        profile->nodes[node].sizes = NULL;
    for (uint32_t i = 0; i < profile->metric_count; i++)
        profile->metrics[i].spreads = (struct packed){0};
}

enum status rank_view_adopt(struct rank_view *view, const struct profile *whole)
{
    struct rank *rank = &view->rank;
    if (!view->profile.metrics)
        borrow(view, whole);
    profile_forget_ranks(&view->profile);
    enum status status = rank_accumulate(rank, &view->profile);
    if (profile_is_imported(&view->profile)) /* its rows have calls, but not their lengths */
        packed_clear(&view->profile.visits);
    bool has_rows = rank->has_rows;
    view->row_count = rank->row_count;
    rank_drop_rows(rank);
    rank->has_rows = has_rows;
    return status;
}

enum status rank_view_load(struct rank_view *view, struct profile_file *file, uint32_t index)
{
    enum status status = profile_file_read_rank(file, index, RANK_ALL, &view->rank);
    return status ? status : rank_view_adopt(view, profile_file_profile(file));
}

enum status rank_view_find(struct rank_view *view, struct profile_file *file, int32_t id)
{
    uint32_t index;
    enum status status = profile_file_find_rank(file, id, &index);
    if (!status)
        status = rank_view_load(view, file, index);
    return status || view->rank.has_rows ? status : rank_view_refuse(id);
}

enum status rank_view_refuse(int32_t id)
{
    return status_fail(STATUS_BAD_INPUT,
                       "the profile keeps only the totals of rank %" PRId32
                       ", because the job passed the setting max_rows. The view ranks has them",
                       id);
}

void rank_view_clear(struct rank_view *view)
{
    profile_drop_node_values(&view->profile);
    g_free(view->profile.metrics);
    if (!view->spoils_nodes)
        g_free(view->profile.nodes);
    rank_clear(&view->rank);
    *view = (struct rank_view){0};
}
