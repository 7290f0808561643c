/* A host whose ranks are all slow throughout the code, while few others are. */
#include "io/text/labels.h"
#include "io/text/units.h"
#include "tools/analysis/excess.h"

#include <string.h>

/* The useful times of the ranks on one host. */
struct host {
    GArray *ranks;
    double least, sum;
};

static struct host host_of(const struct inquiry *inquiry, const struct rank *member)
{
    struct host host = {g_array_new(FALSE, FALSE, sizeof(int32_t)), G_MAXDOUBLE, 0};
    for (unsigned i = 0; i < inquiry->ranks->len; i++) {
        const struct rank *rank = &g_array_index(inquiry->ranks, struct rank, i);
        if (strcmp(rank->host, member->host) != 0)
            continue;
        g_array_append_val(host.ranks, rank->id);
        host.least = MIN(host.least, (double)rank->totals[TOTAL_USEFUL]);
        host.sum += (double)rank->totals[TOTAL_USEFUL];
    }
    return host;
}

static unsigned count_ranks_above(const struct inquiry *inquiry, double useful)
{
    unsigned count = 0;
    for (unsigned i = 0; i < inquiry->ranks->len; i++)
        count +=
            (double)g_array_index(inquiry->ranks, struct rank, i).totals[TOTAL_USEFUL] > useful;
    return count;
}

/* Whether each large piece of code has about its part of the excess, as on a slow machine. */
static bool is_slow_in_all(const struct share *pieces, uint32_t count, struct share useful)
{
    double slowdown = share_excess(useful) / useful.mean;
    for (uint32_t i = 0; i < count; i++) {
        if (pieces[i].mean > useful.mean / 10 &&
            share_excess(pieces[i]) < slowdown * pieces[i].mean / 3)
            return false;
    }
    return true;
}

/* What the rank's slowness costs, if it is slow throughout, and among the ranks of its role. */
static double cost_throughout(struct inquiry *inquiry, int32_t rank, double gain)
{
    const struct panelist *member = panel_find(inquiry->panel, rank);
    if (!member)
        return 0;
    struct excess excess = excess_measure(inquiry, member);
    bool is_slow = !inquiry->status && excess.useful.mean > 0 &&
                   share_excess(excess.useful) >= gain / 4 &&
                   is_slow_in_all(excess.code, inquiry->profile->node_count, excess.useful) &&
                   is_slow_in_all(excess.before, inquiry->panel->column_count, excess.useful);
    inquiry->waiting = share_excess(excess.useful);
    excess_clear(&excess);
    return is_slow ? gain : 0;
}

/* The time of the host's ranks on the critical path, if that is known for all of them. */
static double critical_time_of(const struct inquiry *inquiry, const GArray *ranks)
{
    double sum = 0;
    for (unsigned i = 0; i < ranks->len; i++) {
        const struct panelist *member =
            panel_find(inquiry->panel, g_array_index(ranks, int32_t, i));
        if (!inquiry->knows_path || !member || !member->rank.wait_total_count)
            return inquiry->run;
        sum += (double)member->rank.wait_total->critical;
    }
    return sum;
}

static void find_slow_host(struct inquiry *inquiry)
{
    const struct rank *busiest = inquiry->busiest;
    struct host host = host_of(inquiry, busiest);
    g_autoptr(GArray) members = host.ranks;
    uint32_t others = inquiry->profile->rank_count - members->len;
    /* One rank alone may as well have more work. */
    if (members->len < 2 || !others)
        return;
    double usual = ((double)inquiry->profile->totals[TOTAL_USEFUL].sum - host.sum) / others;
    double most = (double)busiest->totals[TOTAL_USEFUL], midway = (usual + most) / 2;
    if (usual <= 0 || host.least <= midway ||
        count_ranks_above(inquiry, midway) - members->len >
            (inquiry->ranks->len - members->len) / 10)
        return;
    double gain = cost_throughout(inquiry, busiest->id, most - usual);
    g_autoptr(GString) who = g_string_new(NULL);
    label_ranks(who, &g_array_index(members, int32_t, 0), members->len);
    inquiry->host_is_slow = inquiry_add(
        inquiry,
        (struct finding){
            .rank = busiest->id,
            .gain = MIN(gain, critical_time_of(inquiry, members)) - inquiry->uneven_gpu_gain,
            .where = g_strdup(busiest->host),
            .text = g_strdup_printf(
                "On %s, every rank (%s) is slow throughout the code: they compute for %s "
                "each, longer than the others. Run without that host; if the same ranks are "
                "still slow, they have more work.",
                busiest->host, who->str, units_time(host.sum / members->len).text),
            .evidence = g_strdup("ranks --hosts --sort useful_time")});
}

const struct finding_kind slow_host_kind = {.name = "slow_host",
                                            .title = "Slow host",
                                            .find = find_slow_host,
                                            .sought = "a slow host",
                                            .needs = NEED_HOSTS,
                                            .changes_gpu_work = true,
                                            .compares_ranks = true};
