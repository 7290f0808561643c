/* Code in which different ranks are late in different steps. */
#include "io/text/units.h"
#include "tools/analysis/pieces.h"

/* Of the run. Every machine's noise makes some, so this needs more than other findings do. */
static const double least_share = 0.05;

enum { LEAST_STEPS = 4 }; /* fewer late moments are accidents, not a pattern */

static bool has_steps(const struct inquiry *inquiry, const struct piece *piece)
{
    return piece_value(inquiry, inquiry->pieces, piece->culprit, piece->lead, SITE_CALLS) >=
           LEAST_STEPS;
}

static bool blame(struct inquiry *inquiry, const struct piece *piece, double gain,
                  bool is_widespread)
{
    double error = (double)inquiry->job.path_error;
    if (gain < least_share * inquiry->run || gain <= error)
        return false;
    /* System calls take uneven times, and have a finding of their own. */
    if (inquiry->stalled >= MAX(gain, piece->mean / 2))
        return false;
    struct finding finding = piece_finding(inquiry, piece->site, piece->culprit->rank.id);
    finding.gain = gain;
    finding.uncertain = inquiry_doubts(gain, error);
    finding.text = g_strdup_printf(
        "Different ranks are late in different steps, %s %s, which has %s on the critical path. "
        "Balance the work of each step, or let ranks run further ahead of each other. If their "
        "work is even, look for noise on the machine.",
        is_widespread ? "in many places; most of all in" : "in", finding.where,
        units_time(inquiry_role_sum(inquiry, ROLE_CRITICAL_BEFORE, piece->site)).text);
    finding.evidence = g_strdup("critical-path");
    return inquiry_add(inquiry, finding);
}

static void find_moving_imbalance(struct inquiry *inquiry)
{
    const struct pieces *pieces = inquiry->pieces;
    struct leader rest = {0};
    for (uint32_t i = 0; i < pieces->count; i++) {
        const struct piece *piece = &pieces->all[i];
        if (piece->moving > 0 && has_steps(inquiry, piece) &&
            !blame(inquiry, piece, piece->moving, false))
            leader_add(&rest, i, piece->moving);
    }
    if (rest.sum > 0)
        blame(inquiry, &pieces->all[rest.index],
              MIN(rest.sum, role_idle(inquiry->panel, pieces->all[rest.index].role)), true);
}

const struct finding_kind moving_imbalance_kind = {.name = "moving_imbalance",
                                                   .title = "Moving imbalance",
                                                   .find = find_moving_imbalance,
                                                   .needs = NEED_PATH,
                                                   .is_of_turns = true,
                                                   .compares_ranks = true};
