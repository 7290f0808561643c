/* Transfer that costs much of the run, and that no other finding explains. */
#include "io/text/units.h"
#include "tools/analysis/transfer.h"
#include "tools/analysis/tree.h"

static const double least_share = 0.2; /* of the run */

static double unexplained(const struct inquiry *inquiry, struct transfer_time transfer)
{
    double explained = 0;
    for (unsigned i = 0; i < inquiry->findings->len; i++) {
        const struct finding *finding = &g_array_index(inquiry->findings, struct finding, i);
        if (!inquiry->knows_waits || finding->kind->is_of_transfer || finding->kind->distorts)
            explained += finding->gain;
    }
    if (inquiry->knows_waits)
        return transfer_cost(inquiry, transfer) - explained;
    return MIN(transfer.time / inquiry->profile->rank_count - explained,
               (double)inquiry->profile->totals[TOTAL_MPI].min);
}

static void find_costly_communication(struct inquiry *inquiry)
{
    struct transfer_time all = {0};
    struct leader cost = {0};
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        if (node_is_file_call(inquiry_site(inquiry, site)))
            continue;
        struct transfer_time transfer = transfer_at(inquiry, site);
        transfer_add(&all, transfer, 1);
        leader_add(&cost, site, inquiry->knows_path ? transfer.critical : transfer.time);
    }
    double gain = unexplained(inquiry, all);
    if (gain < least_share * inquiry->run)
        return;
    struct finding finding = inquiry_site_finding(inquiry, cost.index, METRIC_TIME);
    finding.gain = gain;
    finding.uncertain = !transfer_is_sure(all);
    GString *text = g_string_new(finding.uncertain ? "Much of the run goes to MPI"
                                                   : "Much of the run goes to moving data");
    g_string_append_printf(text, "; the largest part is %s, ", finding.where);
    /* The view of the path has no table for a single rank. */
    bool quotes_path = inquiry->knows_path && inquiry->profile->rank_count > 1;
    if (quotes_path)
        g_string_append_printf(
            text, "with %s on the critical path. ",
            units_time(inquiry_role_sum(inquiry, ROLE_CRITICAL_TIME, cost.index)).text);
    else
        g_string_append_printf(
            text, "which takes %s per rank. ",
            units_time(inquiry_site_mean(inquiry, METRIC_TIME, cost.index)).text);
    g_string_append(text, finding.uncertain
                              ? transfer_doubt(inquiry)
                              : "Send less, overlap it with work, or give each rank more to do.");
    finding.text = g_string_free(text, FALSE);
    finding.evidence = g_strdup(quotes_path ? "critical-path" : "sites --top 10");
    inquiry_add(inquiry, finding);
}

const struct finding_kind communication_kind = {.name = "communication",
                                                .title = "Costly communication",
                                                .find = find_costly_communication,
                                                .compares_ranks = true,
                                                .is_bound = true};
