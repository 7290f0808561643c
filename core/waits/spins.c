#include "core/waits/spins.h"

bool spin_failed(const struct analyst *analyst, uint32_t call)
{
    return analyst_tally(analyst, call)->classes & CALL_POLL && !analyst->found[call].has_links;
}

/* An interrupt leaves a gap in a long spin, which is no work of the program's. */
static bool was_interrupted(const struct logged_call *spin, const struct logged_call *next)
{
    return spin->node == next->node && spin->inside < spin->end - spin->start &&
           next->before < spin->end - spin->start;
}

void spins_mark(struct analyst *analyst)
{
    const struct logged_call *calls = analyst->log.calls;
    for (uint32_t i = analyst->log.call_count; i-- > 1;) {
        bool leads_to_link = analyst->found[i].has_links ||
                             (spin_failed(analyst, i) && analyst->found[i + 1].idle_before);
        analyst->found[i].idle_before =
            leads_to_link && calls[i].follows && spin_failed(analyst, i - 1) &&
            (calls[i].before < SPIN_GAP || was_interrupted(&calls[i - 1], &calls[i]));
    }
}

uint32_t spin_first(const struct analyst *analyst, uint32_t call)
{
    while (analyst->found[call].idle_before)
        call--;
    return call;
}
