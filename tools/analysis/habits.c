#include "tools/analysis/habits.h"

#include "tools/analysis/tree.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

enum { NEAR_BYTES = 1024 }; /* without symbols, sites this close are taken for one function's */

/* Of the run. Where a rank that hardly works does so says nothing about it. */
static const double least_work = 0.2;

static bool lie_in_one_function(const struct site *a, const struct site *b)
{
    if (a->module != b->module || strcmp(a->function, b->function) != 0)
        return false;
    return *a->function || MAX(a->offset, b->offset) - MIN(a->offset, b->offset) <= NEAR_BYTES;
}

bool sites_share_function(const struct inquiry *inquiry, uint32_t a, uint32_t b)
{
    const struct site *frames = inquiry->profile->sites;
    if (a == inquiry_finalize(inquiry) || b == inquiry_finalize(inquiry))
        return a == b;
    a = inquiry_site(inquiry, a)->site;
    b = inquiry_site(inquiry, b)->site;
    for (; a != NONE && b != NONE; a = frames[a].caller, b = frames[b].caller)
        if (!lie_in_one_function(&frames[a], &frames[b]))
            return false;
    return a == b;
}

static void read_calls(struct habits *habits, const struct inquiry *inquiry)
{
    const struct panel *panel = inquiry->panel;
    uint32_t places[MOST_COLUMNS];
    for (uint32_t column = 0; column < panel->column_count; column++) {
        uint32_t site = panel->sites[column], first = 0;
        while (first < column && !sites_share_function(inquiry, panel->sites[first], site))
            first++;
        uint32_t place = places[column] = first < column ? places[first] : column;
        uint32_t frame =
            site == inquiry_finalize(inquiry) ? NONE : inquiry_site(inquiry, site)->site;
        habits->names[column] = frame == NONE ? "" : inquiry->profile->sites[frame].function;
        for (uint32_t i = 0; i < panel->count; i++) {
            const double *values = panel->members[i].values[column];
            habits->members[i].times[place] += values[SITE_TIME] + values[SITE_BEFORE];
            habits->members[i].works[place] += values[SITE_BEFORE];
            habits->members[i].reached[place] |= values[SITE_CALLS] > 0;
        }
    }
}

static void read_regions(struct habits *habits, struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    struct shortlist regions = {.most = MOST_REGIONS};
    for (uint32_t node = 0; node < profile->node_count; node++)
        if (node_is_on_host(&profile->nodes[node]) && profile->nodes[node].kind != NODE_MPI)
            shortlist_add(&regions, node,
                          (double)profile_spread(profile, METRIC_SELF_TIME, node).max);
    g_autofree uint64_t *times = g_new(uint64_t, profile->node_count);
    for (uint32_t i = 0; regions.count && i < inquiry->panel->count; i++) {
        panel_read_values(inquiry, &inquiry->panel->members[i].rank, METRIC_SELF_TIME, times);
        for (uint32_t k = 0; k < regions.count; k++) {
            habits->names[MOST_COLUMNS + k] = profile->nodes[regions.indexes[k]].name;
            habits->members[i].times[MOST_COLUMNS + k] = (double)times[regions.indexes[k]];
            habits->members[i].works[MOST_COLUMNS + k] = (double)times[regions.indexes[k]];
            habits->members[i].reached[MOST_COLUMNS + k] = times[regions.indexes[k]] > 0;
        }
    }
}

struct habits habits_read(struct inquiry *inquiry)
{
    const struct panel *panel = inquiry->panel;
    struct habits habits = {.members = g_new0(struct habit, panel->count)};
    for (uint32_t i = 0; i < panel->count; i++) {
        habits.members[i].run = (double)panel->members[i].rank.totals[TOTAL_RUN];
        habits.members[i].work = panel->members[i].work;
    }
    read_calls(&habits, inquiry);
    read_regions(&habits, inquiry);
    return habits;
}

void habit_add(struct habit *sum, const struct habit *part)
{
    for (uint32_t place = 0; place < HABIT_PLACES; place++) {
        sum->times[place] += part->times[place];
        sum->works[place] += part->works[place];
        sum->reached[place] |= part->reached[place];
    }
    sum->run += part->run;
    sum->work += part->work;
}

static bool keeps_apart(const struct habit *own, const struct habit *other, bool by_regions)
{
    uint32_t first = by_regions ? MOST_COLUMNS : 0, end = by_regions ? HABIT_PLACES : MOST_COLUMNS;
    double time = 0, work = 0;
    for (uint32_t place = first; place < end; place++) {
        time += other->reached[place] ? 0 : own->times[place];
        work += other->reached[place] ? 0 : own->works[place];
    }
    /* Where a rank waits depends on the others, so that counts only if it hardly works. */
    return work > MAX(own->work, least_work * own->run) / 2 ||
           (own->work < least_work * own->run && time > own->run / 2);
}

bool habits_differ(const struct habit *a, const struct habit *b)
{
    return (keeps_apart(a, b, false) && keeps_apart(b, a, false)) ||
           (keeps_apart(a, b, true) && keeps_apart(b, a, true));
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
