#include "tools/analysis/twins.h"

#include "tools/analysis/habits.h"

static const double stray_share = 0.1; /* of the time before a site, that may be other code */
static const double most_calls_ratio = 2;

/* Lines are in the order of the source, which offsets need not be. */
static uint64_t position_of(const struct inquiry *inquiry, uint32_t column)
{
    uint32_t frame = inquiry_site(inquiry, inquiry->panel->sites[column])->site;
    if (frame == NONE)
        return 0;
    const struct site *site = &inquiry->profile->sites[frame];
    return site->line ? site->line : site->offset;
}

static bool are_about_as_many(double a, double b)
{
    return MAX(a, b) <= most_calls_ratio * MIN(a, b);
}

/* Whether the ranks that call both have code between the two which adds up along the path, as that
 * of a chain does. However short it is, it must not be lost in the code before `earlier`. */
static bool has_chain_between(const struct inquiry *inquiry, uint32_t later, uint32_t earlier)
{
    const struct panel *panel = inquiry->panel;
    double critical = 0, most = 0;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        if (m->values[earlier][SITE_CALLS] == 0)
            continue;
        critical += m->weight * m->values[later][SITE_CRITICAL];
        most = MAX(most, m->values[later][SITE_BEFORE]);
    }
    return inquiry->knows_path && critical - most >= inquiry->least_gain;
}

/* Whether the time before `later` is that of ranks which never call `earlier`, and these call it
 * about as often as the others do `earlier`. */
static bool takes_over(const struct inquiry *inquiry, uint32_t later, uint32_t earlier)
{
    const struct panel *panel = inquiry->panel;
    /* By whether the rank calls `earlier`. */
    double time[2] = {0}, calls[2] = {0}, ranks[2] = {0};
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        bool calls_earlier = m->values[earlier][SITE_CALLS] > 0;
        double own_calls = m->values[calls_earlier ? earlier : later][SITE_CALLS];
        time[calls_earlier] += m->values[later][SITE_BEFORE];
        calls[calls_earlier] += own_calls;
        ranks[calls_earlier] += own_calls > 0;
    }
    if (ranks[0] == 0 || ranks[1] == 0 || time[1] / ranks[1] >= stray_share * time[0] / ranks[0])
        return false;
    return are_about_as_many(calls[0] / ranks[0], calls[1] / ranks[1]) &&
           !has_chain_between(inquiry, later, earlier);
}

/* Whether ranks make both calls about as often, but in opposite orders: some have their code
 * before one, the others before the other, and none before both. */
static bool trades_places(const struct inquiry *inquiry, uint32_t a, uint32_t b)
{
    const struct panel *panel = inquiry->panel;
    uint32_t classes = inquiry_site(inquiry, panel->sites[a])->classes |
                       inquiry_site(inquiry, panel->sites[b])->classes;
    if (classes & (CALL_COLLECTIVE | CALL_POLL))
        return false;
    /* By whether the rank calls `a` first. */
    double code[2] = {0}, stray[2] = {0};
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        const double *at_a = m->values[a], *at_b = m->values[b];
        if (at_a[SITE_CALLS] == 0 || at_b[SITE_CALLS] == 0 ||
            !are_about_as_many(at_a[SITE_CALLS], at_b[SITE_CALLS]))
            continue;
        bool a_is_first = at_a[SITE_BEFORE] > at_b[SITE_BEFORE];
        code[a_is_first] += MAX(at_a[SITE_BEFORE], at_b[SITE_BEFORE]);
        stray[a_is_first] += MIN(at_a[SITE_BEFORE], at_b[SITE_BEFORE]);
    }
    return stray[0] < stray_share * code[0] && stray[1] < stray_share * code[1];
}

/* Whether some rank calls both. Since it has no code before `later`, that one does come later. */
static bool is_called_after(const struct panel *panel, uint32_t later, uint32_t earlier)
{
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++)
        if (m->values[earlier][SITE_CALLS] > 0 && m->values[later][SITE_CALLS] > 0)
            return true;
    return false;
}

/* Of the sites in its function that `later` takes over from, the last before it; or `later`. */
static uint32_t lead_by_position(const struct inquiry *inquiry, const bool *has_code,
                                 uint32_t later)
{
    const struct panel *panel = inquiry->panel;
    uint32_t lead = later;
    for (uint32_t earlier = 0; earlier < panel->column_count - 1; earlier++) {
        uint64_t position = position_of(inquiry, earlier);
        bool is_nearer = lead == later || position > position_of(inquiry, lead);
        if (has_code[earlier] && position < position_of(inquiry, later) && is_nearer &&
            sites_share_function(inquiry, panel->sites[earlier], panel->sites[later]) &&
            (takes_over(inquiry, later, earlier) || trades_places(inquiry, later, earlier)))
            lead = earlier;
    }
    return lead;
}

static uint32_t root_of(const uint32_t *leads, uint32_t column)
{
    while (leads[column] != column)
        column = leads[column];
    return column;
}

/* For calls that the compiler has reordered, or that are in different functions. What comes before
 * a collective is left out: it is more often the last stage of a pipeline. Columns are heaviest
 * first. */
static uint32_t lead_by_calls(const struct inquiry *inquiry, const bool *has_code,
                              const uint32_t *leads, uint32_t later)
{
    const struct panel *panel = inquiry->panel;
    if (inquiry_site(inquiry, panel->sites[later])->classes & CALL_COLLECTIVE)
        return later;
    for (uint32_t earlier = 0; earlier < panel->column_count - 1; earlier++)
        if (has_code[earlier] && root_of(leads, earlier) != later &&
            is_called_after(panel, later, earlier) && takes_over(inquiry, later, earlier))
            return earlier;
    return later;
}

static double most_before(const struct panel *panel, uint32_t column)
{
    double most = 0;
    for (uint32_t i = 0; i < panel->count; i++)
        most = MAX(most, panel->members[i].values[column][SITE_BEFORE]);
    return most;
}

void twins_find(const struct inquiry *inquiry, uint32_t leads[MOST_COLUMNS])
{
    const struct panel *panel = inquiry->panel;
    uint32_t calls = panel->column_count - 1;
    bool has_code[MOST_COLUMNS];
    for (uint32_t column = 0; column <= calls; column++) {
        leads[column] = column;
        has_code[column] = most_before(panel, column) >= stray_share * inquiry->least_gain;
    }
    for (uint32_t column = 0; column < calls; column++)
        if (has_code[column])
            leads[column] = lead_by_position(inquiry, has_code, column);
    for (uint32_t column = 0; column < calls; column++)
        if (has_code[column] && leads[column] == column)
            leads[column] = lead_by_calls(inquiry, has_code, leads, column);
    for (uint32_t column = 0; column < calls; column++)
        leads[column] = root_of(leads, column);
}
