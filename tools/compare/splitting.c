#include "tools/compare/splitting.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

static const double least_share = 0.02; /* of the last run */

enum { FIRST, LAST, ENDS };

static const enum metric_role roles[] = {ROLE_TIME, ROLE_TIME_BEFORE, ROLE_CAUSED_WAIT};

/* A call, or one caller of it, in the first run and the last. */
struct amounts {
    double means[ENDS][COUNT_OF(roles)];
    bool is_there[ENDS];
    bool is_caller;
    uint32_t call; /* a place */

    bool is_uneven, has_loner[ENDS]; /* of a call: a large caller that only this run has */
};

bool lineup_has_paths(const struct lineup *lineup)
{
    for (size_t run = 0; run < lineup->run_count; run++)
        if (!lineup->runs[run].profile->part_count)
            return false;
    return true;
}

static void add_run(struct amounts *all, const struct profile *profile, const uint32_t *places,
                    int end)
{
    for (size_t role = 0; role < COUNT_OF(roles); role++) {
        uint32_t metric = profile_find_role(profile, roles[role]);
        for (uint32_t i = 0; metric != NONE && i < profile->node_count; i++) {
            uint32_t call = node_part_of(&profile->nodes[i]);
            if (call == NONE)
                continue;
            double mean = spread_mean(profile_spread(profile, metric, i), profile->rank_count);
            struct amounts *caller = &all[places[i]];
            caller->means[end][role] += mean;
            caller->is_there[end] = caller->is_caller = true;
            caller->call = places[call];
            all[caller->call].means[end][role] += mean;
        }
    }
}

static void weigh_caller(const struct amounts *caller, struct amounts *call, double least)
{
    for (size_t role = 0; role < COUNT_OF(roles); role++) {
        if (call->means[FIRST][role] > 0) {
            double share = caller->means[FIRST][role] / call->means[FIRST][role];
            call->is_uneven |=
                fabs(caller->means[LAST][role] - share * call->means[LAST][role]) >= least;
        }
        for (int end = 0; end < ENDS; end++)
            call->has_loner[end] |= !caller->is_there[!end] && caller->means[end][role] >= least;
    }
}

bool *choose_splits(const struct lineup *lineup, uint32_t *const *places, uint32_t place_count)
{
    bool *splits = g_new0(bool, place_count + 1UL);
    if (!lineup_has_paths(lineup))
        return splits;
    size_t last = lineup->run_count - 1;
    g_autofree struct amounts *all = g_new0(struct amounts, place_count);
    add_run(all, lineup->runs[0].profile, places[0], FIRST);
    add_run(all, lineup->runs[last].profile, places[last], LAST);
    for (uint32_t i = 0; i < place_count; i++)
        if (all[i].is_caller)
            weigh_caller(&all[i], &all[all[i].call], least_share * run_time(&lineup->runs[last]));
    /* One caller that went and one that came may be the same code, moved. */
    for (uint32_t i = 0; i < place_count; i++)
        splits[i] = all[i].is_uneven && !(all[i].has_loner[FIRST] && all[i].has_loner[LAST]);
    return splits;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
