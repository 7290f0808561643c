/* Many messages that each pay the full latency. */
#include "io/text/units.h"
#include "tools/analysis/panel.h"
#include "tools/analysis/transfer.h"
#include "tools/analysis/tree.h"

enum {
    SMALL_CLASSES = 11, /* messages under 1 KiB */
    SMALL_BYTES = 1 << (SMALL_CLASSES - 1),
    LEAST_SMALL_MESSAGES = 1000, /* at one site, per rank */
};

static const double longest_latency = 20e3; /* beyond it, a call waits for its peer */
static const double packing_gain = 0.9;     /* of sending ten messages as one */

/* Of the run. Most steps need a reduction or two, which cannot be packed with anything. */
static const double least_collective_share = 0.1;

static const double one_by_one_share = 0.75; /* of all ranks' latency, that is on the path */

static double small_messages_at(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = inquiry_site(inquiry, site);
    double calls = inquiry_site_sum(inquiry, METRIC_CALLS, site);
    double bytes = MAX(inquiry_site_sum(inquiry, METRIC_BYTES_SENT, site),
                       inquiry_site_sum(inquiry, METRIC_BYTES_RECEIVED, site));
    if (node_is_file_call(node))
        return 0;
    if (node->sizes)
        return count_messages(node, SMALL_CLASSES);
    return bytes > 0 && bytes < SMALL_BYTES * calls && !(node->classes & CALL_POLL) ? calls : 0;
}

/* Whether it only starts or completes messages whose bytes count at another site. */
static bool serves_messages(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = inquiry_site(inquiry, site);
    bool serves = (node->classes & CALL_WAIT) || node->classes == (CALL_RECEIVE | CALL_NONBLOCKING);
    return serves && !node_is_file_call(node) && !node->sizes &&
           inquiry_site_sum(inquiry, METRIC_BYTES_RECEIVED, site) == 0;
}

/* Adds the part of a site's transfer that the latency of small messages can account for. */
static void add_latency(struct transfer_time *latency, const struct inquiry *inquiry, uint32_t site,
                        double small_share)
{
    double calls = inquiry_site_sum(inquiry, METRIC_CALLS, site);
    double messages = MAX(count_messages(inquiry_site(inquiry, site), SIZE_CLASSES), calls);
    double small =
        serves_messages(inquiry, site) ? small_share * calls : small_messages_at(inquiry, site);
    struct transfer_time transfer = transfer_at(inquiry, site);
    if (small > 0 && transfer.time > 0 && !inquiry_site_spins(inquiry, site))
        transfer_add(latency, transfer, small * MIN(1 / messages, longest_latency / transfer.time));
}

/* Whether each message is awaited before the next is sent, as with a token. Of a stream, much may
 * be on the path too, but its slower end does not wait. */
static bool go_one_by_one(const struct inquiry *inquiry, struct transfer_time latency)
{
    const struct panel *panel = inquiry->panel;
    if (!panel || !inquiry->knows_path || latency.critical < one_by_one_share * latency.time)
        return false;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++)
        if (m->idle < latency.critical / 4)
            return false;
    return true;
}

static const char *advice_for(const struct node *site, bool one_by_one)
{
    if (site->classes & CALL_COLLECTIVE)
        return "Combine them into fewer calls, or make them less often.";
    return one_by_one ? "Each is awaited before the next is sent, so pack those that do not depend "
                        "on each other, or make fewer rounds."
                      : "Pack them into fewer, larger ones.";
}

static char *describe(const struct inquiry *inquiry, const struct finding *finding, uint32_t site,
                      bool one_by_one)
{
    const char *advice = advice_for(inquiry_site(inquiry, site), one_by_one);
    return g_strdup_printf(
        "%s is called %s times, for messages of under 1 KiB%s %s", finding->where,
        units_count((uint128)inquiry_site_sum(inquiry, METRIC_CALLS, site)).text,
        finding->uncertain ? ", and these take much time." : ", and each pays the full latency.",
        finding->uncertain ? transfer_doubt(inquiry) : advice);
}

static void find_small_messages(struct inquiry *inquiry)
{
    struct leader sent = {0};
    double all_sent = 0;
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        const struct node *node = inquiry_site(inquiry, site);
        bool receives = inquiry_site_sum(inquiry, METRIC_BYTES_RECEIVED, site) > 0;
        if (receives && inquiry_site_sum(inquiry, METRIC_BYTES_SENT, site) == 0 &&
            !(node->classes & CALL_ONE_SIDED))
            continue;
        leader_add(&sent, site, small_messages_at(inquiry, site));
        all_sent += MAX(count_messages(node, SIZE_CLASSES), small_messages_at(inquiry, site));
    }
    if (sent.sum <= 0 || sent.largest < (double)LEAST_SMALL_MESSAGES *
                                            inquiry_site(inquiry, sent.index)->ranks_present)
        return;
    struct transfer_time latency = {0};
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++)
        add_latency(&latency, inquiry, site, sent.sum / all_sent);
    double gain = packing_gain * transfer_cost(inquiry, latency);
    if (inquiry_site(inquiry, sent.index)->classes & CALL_COLLECTIVE &&
        gain < least_collective_share * inquiry->run)
        return;
    bool one_by_one = go_one_by_one(inquiry, latency);
    if (one_by_one && gain < inquiry->chain_gain)
        return;
    struct finding finding = inquiry_site_finding(inquiry, sent.index, METRIC_CALLS);
    finding.gain = gain;
    finding.uncertain = !transfer_is_sure(latency);
    finding.text = describe(inquiry, &finding, sent.index, one_by_one);
    bool has_sizes = inquiry_site(inquiry, sent.index)->sizes;
    finding.evidence = g_strdup(has_sizes ? "sizes --sort calls" : "sites --sort calls --top 10");
    inquiry_add(inquiry, finding);
}

const struct finding_kind small_messages_kind = {.name = "small_messages",
                                                 .title = "Many small messages",
                                                 .find = find_small_messages,
                                                 .is_of_transfer = true};
