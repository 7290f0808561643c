/* MPI-IO that takes much longer than its bytes should. */
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"
#include "tools/analysis/tree.h"

enum { SMALL_FILE_ACCESS = 64 << 10 };

static const double fair_file_rate = 0.5;   /* bytes per nanosecond and host */
static const double least_file_share = 0.1; /* of the run */

static double file_bytes_at(const struct inquiry *inquiry, uint32_t site)
{
    return inquiry_site_sum(inquiry, METRIC_BYTES_WRITTEN, site) +
           inquiry_site_sum(inquiry, METRIC_BYTES_READ, site);
}

static char *file_advice(const struct inquiry *inquiry, uint32_t site)
{
    double size =
        file_bytes_at(inquiry, site) / MAX(inquiry_site_sum(inquiry, METRIC_CALLS, site), 1);
    if (size == 0)
        return g_strdup("Open, close and sync files less often.");
    if (size < SMALL_FILE_ACCESS)
        return g_strdup_printf("Each call moves only %s: gather the data into larger blocks.",
                               units_bytes(size).text);
    return g_strdup(inquiry_site(inquiry, site)->classes & CALL_COLLECTIVE
                        ? "Check the file system's striping and the MPI-IO hints."
                        : "Try collective calls, and check the file system's striping.");
}

static void find_slow_files(struct inquiry *inquiry)
{
    struct leader time = {0};
    double bytes = 0;
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        const struct node *node = inquiry_site(inquiry, site);
        if (!node_is_file_call(node))
            continue;
        struct spread spread = profile_spread(inquiry->sites.profile, METRIC_MAIN_TIME, site);
        /* Ranks wait for each other in a collective, so the last to come shows what it costs. */
        bool shared = (node->classes & CALL_COLLECTIVE) &&
                      node->ranks_present == inquiry->profile->rank_count;
        leader_add(&time, site,
                   shared ? (double)spread.min : spread_mean(spread, node->ranks_present));
        bytes += file_bytes_at(inquiry, site);
    }
    /* Different ranks may use different sites at the same time. */
    double taken = MIN(time.sum, (double)inquiry->profile->totals[TOTAL_MPI].max);
    if (taken < least_file_share * inquiry->run)
        return;
    double fair = bytes / fair_file_rate / MAX(profile_file_host_count(inquiry->file), 1);
    g_autofree char *advice = file_advice(inquiry, time.index);
    struct finding finding = inquiry_site_finding(inquiry, time.index, METRIC_TIME);
    finding.gain = taken - fair;
    finding.text = g_strdup_printf(
        "Moving %s takes %s, which is %s; most is in %s, on %s. %s", units_bytes(bytes).text,
        units_time(taken).text, units_rate(bytes, taken).text, finding.where,
        units_counted(inquiry_site(inquiry, time.index)->ranks_present, "rank").text, advice);
    finding.evidence = g_strdup("files");
    inquiry_add(inquiry, finding);
}

const struct finding_kind file_io_kind = {
    .name = "file_io", .title = "Slow file I/O", .find = find_slow_files};
