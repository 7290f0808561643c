#include "tools/analysis/growth.h"

#include "tools/analysis/median.h"

#include <glib.h>

/* The end of the run is cut into parts, and each must hold more than the one before. */
enum { PARTS = 6 };

/* The shares of the run that are tried. A rank that died may have run out of memory quickly. */
static const double spans[] = {0.9, 0.75, 0.5, 0.33, 0.2}, shortest_if_finished = 0.5;

static const double least_bytes = 32 << 20, least_share = 0.1;
static const double least_rise = 0.15, least_last_rise = 0.6; /* of the mean rate */

struct part {
    double level;   /* the median of its bins, which a passing peak does not move */
    double time;    /* the mean of their ends */
    uint64_t paths; /* all ones if they are not known */
};

static double end_of(const struct bin *bin)
{
    return (double)bin->start + (double)bin->duration;
}

/* Of the bins that end after `from`, up to `to`. False if there is none. */
static bool measure_part(const struct rank *rank, double from, double to, struct part *part)
{
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(double));
    *part = (struct part){0};
    for (const struct bin *bin = rank->bins; bin < rank->bins + rank->bin_count; bin++) {
        if (bin->anonymous == NOT_MEASURED || end_of(bin) <= from || end_of(bin) > to)
            continue;
        g_array_append_vals(levels, &(double){(double)bin->anonymous}, 1);
        part->time += end_of(bin);
        part->paths |= bin->paths;
    }
    if (!levels->len)
        return false;
    part->time /= levels->len;
    part->level = median_of(&g_array_index(levels, double, 0), levels->len);
    part->paths = part->paths ? part->paths : UINT64_MAX;
    return true;
}

static double rate_between(const struct part *from, const struct part *to)
{
    return (to->level - from->level) / (to->time - from->time);
}

static bool keeps_rising(const struct part parts[PARTS])
{
    double rise = parts[PARTS - 1].level - parts[0].level;
    if (rise * PARTS / (PARTS - 1) < MAX(least_bytes, least_share * parts[0].level))
        return false;
    uint64_t paths = parts[0].paths;
    for (int i = 1; i < PARTS; i++) {
        paths &= parts[i].paths;
        if (rate_between(&parts[i - 1], &parts[i]) <
            (i == PARTS - 1 ? least_last_rise : least_rise) *
                rate_between(parts, &parts[PARTS - 1]))
            return false;
    }
    /* Phases with calls of their own may each need more. */
    return paths != 0;
}

static bool grows_between(const struct rank *rank, double from, double to)
{
    struct part parts[PARTS];
    for (int i = 0; i < PARTS; i++)
        if (!measure_part(rank, to - (to - from) * (PARTS - i) / PARTS,
                          to - (to - from) * (PARTS - 1 - i) / PARTS, &parts[i]))
            return false;
    return keeps_rising(parts);
}

/* The program may free all that it has just before it ends, so this goes up to the most. */
static struct growth growth_after(const struct rank *rank, double start)
{
    struct growth growth = {0};
    for (const struct bin *bin = rank->bins; bin < rank->bins + rank->bin_count; bin++) {
        double level = (double)bin->anonymous;
        if (bin->anonymous == NOT_MEASURED || end_of(bin) <= start)
            continue;
        if (growth.since == 0 || (level <= growth.from && growth.to < growth.from + least_bytes))
            growth = (struct growth){level, level, end_of(bin), end_of(bin)};
        if (level > growth.to) {
            growth.to = level;
            growth.until = end_of(bin);
        }
    }
    return growth;
}

bool growth_find(const struct rank *rank, struct growth *growth)
{
    double end = 0;
    for (const struct bin *bin = rank->bins; bin < rank->bins + rank->bin_count; bin++)
        if (bin->anonymous != NOT_MEASURED)
            end = end_of(bin);
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        double start = end * (1 - spans[i]);
        if ((rank->finished && spans[i] < shortest_if_finished) || !grows_between(rank, start, end))
            continue;
        *growth = growth_after(rank, start);
        return growth->to > growth->from;
    }
    return false;
}
