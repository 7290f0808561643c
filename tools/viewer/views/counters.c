/* h5-report counters: the program's own counters, with their rates. */
#include "io/text/units.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/marks.h"

static void print_total(const struct profile *profile, uint32_t metric, const struct page *page)
{
    const struct node row = {
        .parent = NONE, .site = NONE, .kind = NODE_COUNTER, .name = profile->metrics[metric].name};
    uint128 total = profile_spread(profile, metric, profile_find_node(profile, &row)).sum;
    double run = (double)profile->totals[TOTAL_RUN].max;
    page_styled(page, STYLE_STRONG, "%s: %s in all, or %s over the run",
                profile->metrics[metric].name, units_count(total).text,
                units_per_second((double)total, run).text);
}

enum status counters_print(const struct listing *listing, const struct listing_options *asked,
                           const struct page *page)
{
    const struct profile *profile = listing->profile;
    uint32_t chosen = NONE, count = 0;
    enum status status =
        asked->metric ? command_metric(profile, asked->metric, &chosen) : STATUS_OK;
    if (chosen != NONE && profile->metrics[chosen].role != ROLE_COUNTER)
        return status_fail(STATUS_BAD_INPUT, "the metric %s is not one of the program's counters",
                           profile->metrics[chosen].name);
    for (uint32_t metric = 0; !status && metric < profile->metric_count; metric++) {
        if (profile->metrics[metric].role != ROLE_COUNTER || (chosen != NONE && metric != chosen))
            continue;
        if (count++)
            page_blank(page);
        print_total(profile, metric, page);
        status = listing_print(
            &(struct listing){.shape = SHAPE_TREE, .profile = profile, .counter = metric}, asked,
            page);
    }
    if (!status && !count)
        page_line(page, "The profile has none.");
    return status;
}
