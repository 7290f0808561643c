/* Findings that blame the machine rather than the program. */
#include "io/text/labels.h"
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"

#include <inttypes.h>
#include <string.h>

static const double least_core_wait = 0.1; /* of the run */

void find_shared_cores(struct inquiry *inquiry)
{
    struct spread wait = inquiry->profile->totals[TOTAL_CORE_WAIT];
    if ((double)wait.max < least_core_wait * inquiry->run)
        return;
    g_autoptr(GArray) sharing = g_array_new(FALSE, FALSE, sizeof(int32_t));
    const char *host = "";
    for (unsigned i = 0; i < inquiry->ranks->len; i++) {
        const struct rank *rank = &g_array_index(inquiry->ranks, struct rank, i);
        if ((double)rank->totals[TOTAL_CORE_WAIT] >= least_core_wait * inquiry->run)
            g_array_append_val(sharing, rank->id);
        if (rank->id == wait.max_rank)
            host = rank->host;
    }
    g_autoptr(GString) who = g_string_new(NULL);
    if (inquiry->ranks->len == inquiry->profile->rank_count && sharing->len > 0)
        label_ranks(who, &g_array_index(sharing, int32_t, 0), sharing->len);
    else
        g_string_printf(who, "rank %" PRId32 ", and perhaps others,", wait.max_rank);
    who->str[0] = g_ascii_toupper(who->str[0]);
    inquiry_add(inquiry,
                (struct finding){
                    .kind = FINDING_SHARED_CORES,
                    .rank = wait.max_rank,
                    .gain = (double)wait.max,
                    .where = g_strdup(host),
                    .text = g_strdup_printf(
                        "%s waited for a core for %s%s of the run, while other ranks, threads or "
                        "programs had it. Give each rank a core of its own, and measure again.",
                        who->str, sharing->len > 1 ? "up to " : "",
                        units_percent((double)wait.max, inquiry->run).text),
                    .evidence = g_strdup("ranks --sort core_wait_time")});
}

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

bool find_slow_host(struct inquiry *inquiry, const struct rank *busiest)
{
    struct host host = host_of(inquiry, busiest);
    g_autoptr(GArray) members = host.ranks;
    uint32_t others = inquiry->profile->rank_count - members->len;
    /* One rank alone may as well have more work. */
    if (members->len < 2 || !others)
        return false;
    double usual = ((double)inquiry->profile->totals[TOTAL_USEFUL].sum - host.sum) / others;
    double most = (double)busiest->totals[TOTAL_USEFUL], midway = (usual + most) / 2;
    if (usual <= 0 || host.least <= midway ||
        count_ranks_above(inquiry, midway) - members->len >
            (inquiry->ranks->len - members->len) / 10)
        return false;
    g_autoptr(GString) who = g_string_new(NULL);
    label_ranks(who, &g_array_index(members, int32_t, 0), members->len);
    return inquiry_add(
        inquiry, (struct finding){
                     .kind = FINDING_SLOW_HOST,
                     .rank = busiest->id,
                     .gain = most - usual,
                     .where = g_strdup(busiest->host),
                     .text = g_strdup_printf(
                         "On %s, every rank (%s) is slow throughout the code: they compute for %s "
                         "longer than the others. Run without that host; if the same ranks are "
                         "still slow, they have more work.",
                         busiest->host, who->str,
                         units_percent(host.sum / members->len - usual, usual).text),
                     .evidence = g_strdup("ranks --hosts --sort useful_time")});
}
