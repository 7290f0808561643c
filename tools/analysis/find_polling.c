/* Ranks that test again and again, with nothing done in between. */
#include "io/text/units.h"
#include "tools/analysis/transfer.h"

static void find_polling(struct inquiry *inquiry)
{
    struct leader time = {0};
    struct transfer_time all = {0};
    double on_path = 0;
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++) {
        double in_calls = inquiry->sites.times_in_run[site];
        if (!inquiry_site_spins(inquiry, site) || in_calls <= 0)
            continue;
        /* Polls that wait for a late rank would end no sooner if there were fewer. */
        struct transfer_time transfer = transfer_at(inquiry, site);
        if (transfer.time < in_calls / 2 &&
            inquiry_role_sum(inquiry, ROLE_WAIT_ERROR, site) < in_calls / 2)
            continue;
        on_path += inquiry_role_sum(inquiry, ROLE_CRITICAL_TIME, site) +
                   inquiry_role_sum(inquiry, ROLE_CRITICAL_BEFORE, site);
        double with_gaps = 1 + inquiry_site_sum(inquiry, METRIC_TIME_BEFORE, site) / in_calls;
        transfer_add(&all, transfer, with_gaps);
        leader_add(&time, site, transfer.time * with_gaps / inquiry->profile->rank_count);
    }
    if (time.sum <= 0)
        return;
    struct finding finding = inquiry_site_finding(inquiry, time.index, METRIC_TIME);
    finding.uncertain = !inquiry->knows_waits || !transfer_is_sure(all);
    finding.gain = MIN(inquiry->knows_path ? on_path : time.sum - inquiry->waiting, inquiry->run);
    finding.text = g_strdup_printf(
        "%s is called %s times, with next to no work in between. %s", finding.where,
        units_count((uint128)inquiry_site_sum(inquiry, METRIC_CALLS, time.index)).text,
        finding.uncertain ? "If it waits for a late rank, that rank is the cause. If not, poll "
                            "less often and work in between."
                          : "Poll less often, and work in between.");
    finding.evidence = g_strdup("sites --sort calls --top 10");
    inquiry_add(inquiry, finding);
}

const struct finding_kind polling_kind = {.name = "polling",
                                          .title = "Busy polling",
                                          .find = find_polling,
                                          .is_bound = true,
                                          .is_of_transfer = true};
