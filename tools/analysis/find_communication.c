/* So that a run that loses much to MPI is not called healthy because no other rule fits. */
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"
#include "tools/analysis/tree.h"

static const double least_share = 0.2; /* of the run */

static void find_costly_communication(struct inquiry *inquiry)
{
    struct leader time = {0};
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        if (!node_is_file_call(inquiry_site(inquiry, site)))
            leader_add(&time, site,
                       inquiry->sites.times_in_run[site] / inquiry->profile->rank_count);
    }
    double unexplained = MIN(time.sum, (double)inquiry->profile->totals[TOTAL_MPI].min);
    double explained = 0;
    for (unsigned i = 0; i < inquiry->findings->len; i++)
        explained += g_array_index(inquiry->findings, struct finding, i).gain;
    unexplained = MIN(unexplained, time.sum - explained);
    if (unexplained < least_share * inquiry->run)
        return;
    struct finding finding = inquiry_site_finding(inquiry, time.index, METRIC_TIME);
    finding.gain = unexplained;
    finding.text = g_strdup_printf(
        "Every rank spends at least %s of the run in MPI; the largest part is %s. "
        "Send less, overlap it with work, or give each rank more to do.",
        units_percent((double)inquiry->profile->totals[TOTAL_MPI].min, inquiry->run).text,
        finding.where);
    finding.evidence = g_strdup("sites --top 10");
    inquiry_add(inquiry, finding);
}

const struct finding_kind communication_kind = {.name = "communication",
                                                .title = "Costly communication",
                                                .find = find_costly_communication,
                                                .compares_ranks = true,
                                                .is_bound = true};
