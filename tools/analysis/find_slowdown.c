/* The same code takes longer later in the run. */
#include "io/text/labels.h"
#include "tools/analysis/histories.h"
#include "tools/analysis/pace.h"
#include "tools/analysis/panel.h"

#include <inttypes.h>

/* A machine's own speed may drift by as much. */
static const double least_share = 0.05; /* of the run */

struct slowed {
    int32_t rank;
    struct slowdown slowdown;
};

struct tally {
    GArray *slowed;
    double most_needed; /* the most work that a rank has at its earlier pace */
    double on_path;     /* the growth that lies on the critical path */
    double critical;    /* all time of the slowed ranks on that path, with its error */
    uint32_t with_path;
};

static void take_rank(const struct rank *rank, void *context)
{
    struct tally *tally = context;
    struct slowed slowed = {.rank = rank->id};
    bool slows = pace_find_slowdown(rank, &slowed.slowdown);
    bool has_path = rank->wait_total_count && rank->wait_total->has_path;
    double growth = slowed.slowdown.extra_work;
    tally->most_needed = MAX(tally->most_needed, history_sure_work(rank) - growth);
    tally->with_path += has_path;
    if (slows)
        g_array_append_val(tally->slowed, slowed);
    if (slows && has_path) {
        tally->on_path += growth * critical_share(rank);
        tally->critical +=
            (double)rank->wait_total->critical + (double)rank->wait_total->path_error;
    }
}

/* Of ranks that all lose the same time, the one that waits least sets the pace. */
static double weight_of(const struct slowdown *slowdown)
{
    return MIN(slowdown->extra_time, slowdown->extra_work) * slowdown->busy;
}

static const struct slowed *slowest_of(const GArray *all)
{
    const struct slowed *slowest = NULL;
    for (unsigned i = 0; i < all->len; i++) {
        const struct slowed *slowed = &g_array_index(all, struct slowed, i);
        if (!slowest || weight_of(&slowed->slowdown) > weight_of(&slowest->slowdown))
            slowest = slowed;
    }
    return slowest;
}

/* Where ranks work in turn, their growth adds up. */
static double gain_of(const struct inquiry *inquiry, const struct tally *tally,
                      const struct slowdown *slowdown)
{
    double gain = MIN(slowdown->extra_time, MAX(slowdown->extra_work, tally->on_path));
    if (tally->with_path == inquiry->profile->rank_count)
        gain = MIN(gain, tally->critical);
    return MIN(gain, inquiry->run - tally->most_needed);
}

static void name_the_others(GString *text, const struct inquiry *inquiry, const GArray *all,
                            const struct slowed *slowest)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (unsigned i = 0; i < all->len; i++) {
        const struct slowed *slowed = &g_array_index(all, struct slowed, i);
        if (slowed != slowest && slowdown_is_marked(&slowed->slowdown) &&
            slowed->slowdown.extra_work >= slowest->slowdown.extra_work / 2)
            g_array_append_val(ranks, slowed->rank);
    }
    if (!ranks->len)
        return;
    g_string_append(text, " It also slows down on ");
    if (ranks->len > 1 && ranks->len + 1 == inquiry->profile->rank_count)
        g_string_append(text, "all other ranks");
    else
        label_ranks(text, &g_array_index(ranks, int32_t, 0), ranks->len);
    g_string_append(text,
                    inquiry->profile->rank_count > MOST_HISTORIES ? ", and perhaps more." : ".");
}

static bool report(struct inquiry *inquiry, const struct tally *tally, const struct slowed *slowest)
{
    const struct slowdown *slowdown = &slowest->slowdown;
    double gain = gain_of(inquiry, tally, slowdown);
    if (!slowdown_is_marked(slowdown) || gain < least_share * inquiry->run)
        return false;
    const struct node *node =
        slowdown->node == NONE ? NULL : &inquiry->profile->nodes[slowdown->node];
    g_autofree char *code = node ? inquiry_label(inquiry, node) : NULL;
    g_autofree char *figures = slowdown_text(slowdown, slowest->rank, code);
    GString *text = g_string_new(figures);
    name_the_others(text, inquiry, tally->slowed, slowest);
    g_string_append(text, " Look for data or work that piles up from step to step; if there is "
                          "none, the machine may have slowed down.");
    return inquiry_add(
        inquiry,
        (struct finding){.rank = slowest->rank,
                         .gain = gain,
                         .from = slowdown->from,
                         .where = node ? g_strconcat("the code before ", code, NULL)
                                       : g_strdup("the code between MPI calls"),
                         .text = g_string_free(text, FALSE),
                         .evidence = g_strdup_printf("history --rank %" PRId32, slowest->rank),
                         .node = node,
                         .before = node != NULL});
}

/* So that the same seconds are not called an imbalance too. */
static void note_growth(struct inquiry *inquiry, const struct slowed *slowed)
{
    struct panel *panel = inquiry->panel;
    const struct panelist *found = panel_find(panel, slowed->rank);
    if (!found)
        return;
    uint32_t node = slowed->slowdown.node;
    uint32_t site = node == NONE ? NONE : inquiry->sites.group_of[node];
    struct panelist *member = &panel->members[found - panel->members];
    member->growth = slowed->slowdown.extra_work;
    member->grown = site == NONE ? NONE : panel->column_of[site];
}

static void find_slowdown(struct inquiry *inquiry)
{
    g_autoptr(GArray) slowed = g_array_new(FALSE, FALSE, sizeof(struct slowed));
    struct tally tally = {.slowed = slowed};
    inquiry->status = histories_read(inquiry->file, take_rank, &tally);
    const struct slowed *slowest = slowest_of(slowed);
    if (inquiry->status || !slowest || !report(inquiry, &tally, slowest))
        return;
    for (unsigned i = 0; inquiry->panel && i < slowed->len; i++)
        note_growth(inquiry, &g_array_index(slowed, struct slowed, i));
}

const struct finding_kind slowdown_kind = {.name = "slowdown",
                                           .title = "Slowdown",
                                           .changes_gpu_work = true,
                                           .find = find_slowdown,
                                           .needs = NEED_HISTORY};
