/* Ranks that test again and again, with nothing done in between. */
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"

static void find_polling(struct inquiry *inquiry)
{
    struct leader time = {0};
    uint32_t ranks = inquiry->profile->rank_count;
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        double in_calls = inquiry_site_sum(inquiry, METRIC_MAIN_TIME, site);
        double between = inquiry_site_sum(inquiry, METRIC_TIME_BEFORE, site);
        if (inquiry_site_spins(inquiry, site) && in_calls > 0)
            leader_add(&time, site, in_calls / ranks + between / ranks);
    }
    if (time.sum <= 0)
        return;
    struct finding finding = inquiry_site_finding(inquiry, time.index, METRIC_TIME);
    finding.gain = MIN(time.sum, inquiry->run) - inquiry->waiting;
    finding.text = g_strdup_printf(
        "%s is called %s times on %s, with next to no work in between. Poll less "
        "often and work in between, or block if there is nothing to do.",
        finding.where,
        units_count((uint128)inquiry_site_sum(inquiry, METRIC_CALLS, time.index)).text,
        units_counted(inquiry_site(inquiry, time.index)->ranks_present, "rank").text);
    finding.evidence = g_strdup("sites --sort calls --top 10");
    inquiry_add(inquiry, finding);
}

const struct finding_kind polling_kind = {
    .name = "polling", .title = "Busy polling", .find = find_polling, .is_bound = true};
