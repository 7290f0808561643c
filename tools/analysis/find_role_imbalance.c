/* One role that waits much for another. */
#include "tools/analysis/pieces.h"

#include <math.h>

static const double least_share = 0.2;   /* of the run, by which the waiting role works less */
static const double in_turn_share = 0.8; /* of the waiting role's work, that is on the path */

/* The site before which a role works longest. */
static uint32_t largest_site(const struct inquiry *inquiry, const struct panelist *member)
{
    struct leader before = {0};
    for (uint32_t column = 0; column < inquiry->panel->column_count; column++)
        leader_add(&before, column, member->values[column][SITE_BEFORE]);
    return inquiry->panel->sites[before.index];
}

static const struct panelist *busiest_of(const struct panel *panel, uint32_t role)
{
    struct leader work = {0};
    for (uint32_t i = 0; i < panel->count; i++)
        leader_add(&work, i, panel->members[i].role == role ? panel->members[i].work + 1 : 0);
    return &panel->members[work.index];
}

static double critical_time_of(const struct inquiry *inquiry, uint32_t role)
{
    double sum = 0;
    for (uint32_t i = 0; i < inquiry->pieces->count; i++)
        sum += inquiry->pieces->all[i].role == role ? inquiry->pieces->all[i].critical : 0;
    return sum;
}

/* What sharing out the ranks anew can gain where two roles work one after the other. The sum of
 * their times is least if their sizes go by the square roots of their work. */
static double gain_in_turn(const struct inquiry *inquiry, uint32_t a, uint32_t b)
{
    const struct rank_role *roles = inquiry->roles.roles;
    double time_a = critical_time_of(inquiry, a), time_b = critical_time_of(inquiry, b);
    double roots = sqrt(time_a * roles[a].size) + sqrt(time_b * roles[b].size);
    return time_a + time_b - roots * roots / (roles[a].size + roles[b].size);
}

static const char *advice(const struct rank_role *waiting, bool is_in_turn)
{
    if (is_in_turn)
        return "Give the busy role a larger share of the ranks. To shift work gains little, as the "
               "two work in turn.";
    return waiting->size > 1
               ? "Shift ranks to the busy role, or work to the other."
               : "Give the busy role a larger share of the ranks, or shift work to the other.";
}

static char *describe(const struct rank_roles *roles, uint32_t waiting, uint32_t busy,
                      bool is_in_turn)
{
    GString *text = g_string_new("One role waits for another: ");
    label_rank_role(text, roles, waiting);
    g_string_append(text, roles->roles[waiting].size > 1 ? " have" : " has");
    g_string_append(text, " much less to do than ");
    label_rank_role(text, roles, busy);
    g_string_append_printf(text, ". %s", advice(&roles->roles[waiting], is_in_turn));
    return g_string_free(text, FALSE);
}

static void find_uneven_roles(struct inquiry *inquiry)
{
    const struct rank_roles *roles = &inquiry->roles;
    uint32_t busy = NONE, waiting = NONE;
    double work = 0, size = 0;
    for (uint32_t i = 0; i < roles->count; i++) {
        const struct rank_role *role = &roles->roles[i];
        /* A single manager has no rank to give up. */
        if (role->is_idle && role->size < 2)
            continue;
        work += role->work * role->size;
        size += role->size;
        busy = busy == NONE || role->work > roles->roles[busy].work ? i : busy;
        waiting = waiting == NONE || role->work < roles->roles[waiting].work ? i : waiting;
    }
    if (busy == waiting)
        return;
    double most = roles->roles[busy].work, idle = role_idle(inquiry->panel, waiting);
    if (MIN(most - roles->roles[waiting].work, idle) < least_share * inquiry->run)
        return;
    const struct panelist *busiest = busiest_of(inquiry->panel, busy);
    struct finding finding =
        piece_finding(inquiry, largest_site(inquiry, busiest), busiest->rank.id);
    finding.gain = MIN(most - work / size, idle);
    if (inquiry->knows_path)
        finding.gain = MIN(finding.gain, critical_time_of(inquiry, busy));
    bool is_in_turn =
        inquiry->knows_path && !roles->roles[waiting].is_idle &&
        critical_time_of(inquiry, waiting) > in_turn_share * roles->roles[waiting].work;
    if (is_in_turn)
        finding.gain = MIN(finding.gain, gain_in_turn(inquiry, waiting, busy));
    finding.text = describe(roles, waiting, busy, is_in_turn);
    finding.evidence = g_strdup("ranks --sort useful_time");
    if (inquiry_add(inquiry, finding))
        inquiry->waiting += finding.gain;
}

const struct finding_kind role_imbalance_kind = {.name = "role_imbalance",
                                                 .title = "Uneven roles",
                                                 .find = find_uneven_roles,
                                                 .is_of_turns = true,
                                                 .changes_gpu_work = true,
                                                 .compares_ranks = true,
                                                 .is_bound = true};
