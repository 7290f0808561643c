/* MPI-IO that takes much longer than its bytes should, and signs of slow I/O outside MPI. What
 * samples show of that is in find_blocked.c. */
#include "io/text/units.h"
#include "tools/analysis/transfer.h"
#include "tools/analysis/tree.h"

enum { SMALL_FILE_ACCESS = 64 << 10 };

static const double fair_file_rate = 0.5;   /* bytes per nanosecond and host */
static const double least_file_share = 0.1; /* of the run */

static double file_bytes_at(const struct inquiry *inquiry, uint32_t site)
{
    return inquiry_site_sum(inquiry, METRIC_BYTES_WRITTEN, site) +
           inquiry_site_sum(inquiry, METRIC_BYTES_READ, site);
}

static const char *file_advice(const struct inquiry *inquiry, uint32_t site)
{
    double size =
        file_bytes_at(inquiry, site) / MAX(inquiry_site_sum(inquiry, METRIC_CALLS, site), 1);
    if (size == 0)
        return "Open, close and sync files less often.";
    if (size < SMALL_FILE_ACCESS)
        return "Gather the data into larger blocks.";
    return inquiry_site(inquiry, site)->classes & CALL_COLLECTIVE
               ? "Check the file system's striping and the MPI-IO hints."
               : "Try collective calls, and check the file system's striping.";
}

/* What a site costs a rank that calls it, without waiting. */
static double file_time_at(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = inquiry_site(inquiry, site);
    struct transfer_time transfer = transfer_at(inquiry, site);
    double time = inquiry->knows_path ? transfer.critical : transfer.time / node->ranks_present;
    /* Ranks wait for each other in a collective, so the last to come shows what it costs. */
    bool shared =
        (node->classes & CALL_COLLECTIVE) && node->ranks_present == inquiry->profile->rank_count;
    double least = (double)profile_spread(inquiry->sites.profile, METRIC_MAIN_TIME, site).min;
    return shared ? MIN(time, least) : time;
}

static char *describe(const struct inquiry *inquiry, const char *where, uint32_t site)
{
    GString *text = g_string_new(NULL);
    double time = inquiry_site_mean(inquiry, METRIC_TIME, site);
    double written = inquiry_site_sum(inquiry, METRIC_BYTES_WRITTEN, site);
    double read = inquiry_site_sum(inquiry, METRIC_BYTES_READ, site);
    g_string_printf(
        text, "%s takes %s per rank%s, in %s", where, units_time(time).text,
        file_time_at(inquiry, site) < 0.8 * time ? " with its waiting" : "",
        units_counted((uint64_t)inquiry_site_sum(inquiry, METRIC_CALLS, site), "call").text);
    if (written + read > 0)
        g_string_append_printf(text, ", to %s %s", written > read ? "write" : "read",
                               units_bytes(MAX(written, read)).text);
    g_string_append_printf(text, ". %s", file_advice(inquiry, site));
    return g_string_free(text, FALSE);
}

static void find_slow_files(struct inquiry *inquiry)
{
    struct leader time = {0};
    double bytes = 0;
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        if (!node_is_file_call(inquiry_site(inquiry, site)))
            continue;
        leader_add(&time, site, file_time_at(inquiry, site));
        bytes += file_bytes_at(inquiry, site);
    }
    /* Different ranks may use different sites at the same time. */
    double taken = MIN(time.sum, (double)inquiry->profile->totals[TOTAL_MPI].max);
    if (taken < least_file_share * inquiry->run)
        return;
    double fair = bytes / fair_file_rate / MAX(profile_file_host_count(inquiry->file), 1);
    struct finding finding = inquiry_site_finding(inquiry, time.index, METRIC_TIME);
    finding.gain = taken - fair;
    finding.text = describe(inquiry, finding.where, time.index);
    finding.evidence = g_strdup("files");
    inquiry_add(inquiry, finding);
}

/* Without samples, only the coincidence of blocking and bytes tells. What some ranks have more of
 * than others is an imbalance. */
static void find_blocking_with_bytes(struct inquiry *inquiry)
{
    const struct outside *outside = &inquiry->outside;
    if (profile_frame_time(inquiry->profile) != NONE || !outside_idle(outside) ||
        !(outside->least_file_blocked >= least_file_share * inquiry->run))
        return;
    inquiry_add(inquiry,
                (struct finding){.rank = outside->most_blocked_rank,
                                 .gain = outside->least_file_blocked,
                                 .uncertain = true,
                                 .where = g_strdup("the code between MPI calls"),
                                 .text = g_strdup_printf(
                                     "The mean rank is blocked outside MPI for %s, and reads or "
                                     "writes files meanwhile. It may be waiting for them: pmpiprof "
                                     "--sample shows in which function, and for which file.",
                                     units_time(outside->blocked).text),
                                 .evidence = g_strdup("files")});
}

static void find_file_io(struct inquiry *inquiry)
{
    find_slow_files(inquiry);
    find_blocking_with_bytes(inquiry);
}

const struct finding_kind file_io_kind = {
    .name = "file_io", .title = "Slow file I/O", .find = find_file_io};
