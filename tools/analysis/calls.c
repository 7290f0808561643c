/* Findings about how the program uses MPI. Each leaves out the waiting that slow ranks cause. */
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"
#include "tools/analysis/tree.h"

#include <string.h>

enum {
    SMALL_CLASSES = 11, /* messages under 1 KiB */
    SMALL_BYTES = 1 << (SMALL_CLASSES - 1),
    LEAST_SMALL_MESSAGES = 1000, /* at one site, per rank */
    LEAST_POLLS = 10000,         /* at one site, per rank */
    POLLS_PER_MESSAGE = 10,
    SMALL_FILE_ACCESS = 64 << 10,
};

static const double longest_spin_gap = 2e3; /* nanoseconds between two polls */
static const double longest_latency = 20e3; /* beyond it, a call waits for its peer */
static const double packing_gain = 0.9;     /* of sending ten messages as one */
static const double fair_file_rate = 0.5;   /* bytes per nanosecond and host */
static const double least_file_share = 0.1, least_communication_share = 0.2; /* of the run */

static const struct node *node_at(const struct inquiry *inquiry, uint32_t site)
{
    return &inquiry->sites.profile->nodes[site];
}

static double sum_at(const struct inquiry *inquiry, uint32_t metric, uint32_t site)
{
    return (double)profile_spread(inquiry->sites.profile, metric, site).sum;
}

static int32_t slowest_at(const struct inquiry *inquiry, uint32_t site)
{
    return profile_spread(inquiry->sites.profile, METRIC_TIME, site).max_rank;
}

static double count_messages(const struct node *node, int classes)
{
    double count = 0;
    for (int size = 0; node->sizes && size < classes; size++)
        count += (double)node->sizes[size];
    return count;
}

bool inquiry_site_spins(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = node_at(inquiry, site);
    double calls = sum_at(inquiry, METRIC_CALLS, site);
    return calls >= (double)LEAST_POLLS * node->ranks_present && (node->classes & CALL_POLL) &&
           calls >= POLLS_PER_MESSAGE * count_messages(node, SIZE_CLASSES) &&
           sum_at(inquiry, METRIC_TIME_BEFORE, site) <= longest_spin_gap * calls;
}

/* A sum over sites, and the site with the largest part of it. */
struct leader {
    double sum, largest;
    uint32_t site;
};

static void leader_add(struct leader *leader, uint32_t site, double part)
{
    leader->sum += part;
    if (part > leader->largest) {
        leader->largest = part;
        leader->site = site;
    }
}

void find_polling(struct inquiry *inquiry)
{
    struct leader time = {0};
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        if (inquiry_site_spins(inquiry, site) && sum_at(inquiry, METRIC_MAIN_TIME, site) > 0)
            leader_add(&time, site,
                       inquiry_site_mean(inquiry, METRIC_MAIN_TIME, site) +
                           inquiry_site_mean(inquiry, METRIC_TIME_BEFORE, site));
    }
    if (time.sum <= 0)
        return;
    char *label = inquiry_site_label(inquiry, time.site);
    inquiry_add(inquiry,
                (struct finding){
                    .kind = FINDING_POLLING,
                    .rank = slowest_at(inquiry, time.site),
                    .node = inquiry_site_node(inquiry, time.site, METRIC_TIME),
                    .gain = MIN(time.sum, inquiry->run) - inquiry->waiting,
                    .where = label,
                    .text = g_strdup_printf(
                        "%s is called %s times on %s, with next to no work in between. Poll less "
                        "often and work in between, or block if there is nothing to do.",
                        label, units_count((uint128)sum_at(inquiry, METRIC_CALLS, time.site)).text,
                        units_counted(node_at(inquiry, time.site)->ranks_present, "rank").text),
                    .evidence = g_strdup("sites --sort calls --top 10")});
}

static double small_messages_at(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = node_at(inquiry, site);
    double calls = sum_at(inquiry, METRIC_CALLS, site);
    double bytes =
        MAX(sum_at(inquiry, METRIC_BYTES_SENT, site), sum_at(inquiry, METRIC_BYTES_RECEIVED, site));
    if (node_is_file_call(node))
        return 0;
    if (node->sizes)
        return count_messages(node, SMALL_CLASSES);
    return bytes > 0 && bytes < SMALL_BYTES * calls && !(node->classes & CALL_POLL) ? calls : 0;
}

/* Whether it only starts or completes messages whose bytes count at another site. */
static bool serves_messages(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = node_at(inquiry, site);
    bool serves = (node->classes & CALL_WAIT) || node->classes == (CALL_RECEIVE | CALL_NONBLOCKING);
    return serves && !node_is_file_call(node) && !node->sizes &&
           sum_at(inquiry, METRIC_BYTES_RECEIVED, site) == 0;
}

/* The part of a site's time, over all ranks, that the latency of small messages can account for. */
static double latency_at(const struct inquiry *inquiry, uint32_t site, double small_share)
{
    double calls = sum_at(inquiry, METRIC_CALLS, site);
    double messages = MAX(count_messages(node_at(inquiry, site), SIZE_CLASSES), calls);
    double small =
        serves_messages(inquiry, site) ? small_share * calls : small_messages_at(inquiry, site);
    if (small <= 0 || inquiry_site_spins(inquiry, site))
        return 0;
    return small * MIN(sum_at(inquiry, METRIC_MAIN_TIME, site) / messages, longest_latency);
}

void find_small_messages(struct inquiry *inquiry)
{
    struct leader sent = {0};
    double all_sent = 0, latency = 0;
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        const struct node *node = node_at(inquiry, site);
        bool receives = sum_at(inquiry, METRIC_BYTES_RECEIVED, site) > 0;
        if (receives && sum_at(inquiry, METRIC_BYTES_SENT, site) == 0 &&
            !(node->classes & CALL_ONE_SIDED))
            continue;
        leader_add(&sent, site, small_messages_at(inquiry, site));
        all_sent += MAX(count_messages(node, SIZE_CLASSES), small_messages_at(inquiry, site));
    }
    if (sent.sum <= 0 ||
        sent.largest < (double)LEAST_SMALL_MESSAGES * node_at(inquiry, sent.site)->ranks_present)
        return;
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++)
        latency += latency_at(inquiry, site, sent.sum / all_sent) / inquiry->profile->rank_count;
    char *label = inquiry_site_label(inquiry, sent.site);
    inquiry_add(inquiry,
                (struct finding){
                    .kind = FINDING_SMALL_MESSAGES,
                    .rank = slowest_at(inquiry, sent.site),
                    .node = inquiry_site_node(inquiry, sent.site, METRIC_CALLS),
                    .gain = packing_gain *
                            MIN(latency, inquiry_mean_total(inquiry, TOTAL_MPI) - inquiry->waiting),
                    .where = label,
                    .text = g_strdup_printf(
                        "%s moves %s messages of under 1 KiB, on %s, and each pays the full "
                        "latency. Pack them into fewer, larger ones.",
                        label, units_count((uint128)sent.largest).text,
                        units_counted(node_at(inquiry, sent.site)->ranks_present, "rank").text),
                    .evidence = g_strdup("sizes --sort calls --top 3")});
}

static double file_bytes_at(const struct inquiry *inquiry, uint32_t site)
{
    return sum_at(inquiry, METRIC_BYTES_WRITTEN, site) + sum_at(inquiry, METRIC_BYTES_READ, site);
}

static char *file_advice(const struct inquiry *inquiry, uint32_t site)
{
    double size = file_bytes_at(inquiry, site) / MAX(sum_at(inquiry, METRIC_CALLS, site), 1);
    if (size == 0)
        return g_strdup("Open, close and sync files less often.");
    if (size < SMALL_FILE_ACCESS)
        return g_strdup_printf("Each call moves only %s: gather the data into larger blocks.",
                               units_bytes(size).text);
    return g_strdup(node_at(inquiry, site)->classes & CALL_COLLECTIVE
                        ? "Check the file system's striping and the MPI-IO hints."
                        : "Try collective calls, and check the file system's striping.");
}

void find_slow_files(struct inquiry *inquiry)
{
    struct leader time = {0};
    double bytes = 0;
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        const struct node *node = node_at(inquiry, site);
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
    char *label = inquiry_site_label(inquiry, time.site);
    g_autofree char *advice = file_advice(inquiry, time.site);
    inquiry_add(
        inquiry,
        (struct finding){.kind = FINDING_FILE_IO,
                         .rank = slowest_at(inquiry, time.site),
                         .node = inquiry_site_node(inquiry, time.site, METRIC_TIME),
                         .gain = taken - fair,
                         .where = label,
                         .text = g_strdup_printf(
                             "Moving %s takes %s, which is %s; most is in %s, on %s. %s",
                             units_bytes(bytes).text, units_time(taken).text,
                             units_rate(bytes, taken).text, label,
                             units_counted(node_at(inquiry, time.site)->ranks_present, "rank").text,
                             advice),
                         .evidence = g_strdup("files")});
}

/* So that a run that loses much to MPI is not called healthy because no other rule fits. */
void find_costly_communication(struct inquiry *inquiry)
{
    struct leader time = {0};
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        if (!node_is_file_call(node_at(inquiry, site)))
            leader_add(&time, site,
                       inquiry->sites.times_in_run[site] / inquiry->profile->rank_count);
    }
    double unexplained = MIN(time.sum, (double)inquiry->profile->totals[TOTAL_MPI].min);
    double explained = 0;
    for (unsigned i = 0; i < inquiry->findings->len; i++)
        explained += g_array_index(inquiry->findings, struct finding, i).gain;
    unexplained = MIN(unexplained, time.sum - explained);
    if (unexplained < least_communication_share * inquiry->run)
        return;
    char *label = inquiry_site_label(inquiry, time.site);
    inquiry_add(
        inquiry,
        (struct finding){
            .kind = FINDING_COMMUNICATION,
            .rank = slowest_at(inquiry, time.site),
            .node = inquiry_site_node(inquiry, time.site, METRIC_TIME),
            .gain = unexplained,
            .where = label,
            .text = g_strdup_printf(
                "Every rank spends at least %s of the run in MPI; the largest part is %s. "
                "Send less, overlap it with work, or give each rank more to do.",
                units_percent((double)inquiry->profile->totals[TOTAL_MPI].min, inquiry->run).text,
                label),
            .evidence = g_strdup("sites --top 10")});
}
