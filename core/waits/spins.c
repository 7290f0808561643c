#include "core/waits/spins.h"

enum { NEAR = 8 };

bool spin_failed(const struct analyst *analyst, uint32_t call)
{
    return analyst_tally(analyst, call)->classes & CALL_POLL && !analyst->found[call].has_links;
}

/* The time in spins among the few entries on either side of the gap before a call. */
static uint64_t spinning_around(const struct analyst *analyst, uint32_t call)
{
    const struct logged_call *calls = analyst->log.calls;
    uint64_t time = 0;
    for (uint32_t i = call;
         i < analyst->log.call_count && i - call < NEAR && spin_failed(analyst, i); i++)
        time += calls[i].end - calls[i].start;
    for (uint32_t i = call; i > 0 && call - i < NEAR && spin_failed(analyst, i - 1); i--)
        time += calls[i - 1].end - calls[i - 1].start;
    return time;
}

/* An interrupt leaves a gap in a long spin, which is no work of the program's. Interrupts come in
 * bursts, with hardly a poll between them. */
static bool was_interrupted(const struct analyst *analyst, uint32_t call)
{
    const struct logged_call *next = &analyst->log.calls[call], *spin = next - 1;
    uint64_t length = spin->end - spin->start;
    if (analyst_tally(analyst, call - 1) == analyst_tally(analyst, call) && spin->inside < length &&
        next->before < length)
        return true;
    return next->before < spinning_around(analyst, call) / NEAR / 2;
}

/* Polls that stop at a collective or a send did not wait for that. */
static bool may_end_spin(const struct analyst *analyst, uint32_t call)
{
    unsigned classes = analyst_tally(analyst, call)->classes;
    return analyst->found[call].has_links && classes & (CALL_POLL | CALL_WAIT | CALL_RECEIVE);
}

void spins_mark(struct analyst *analyst)
{
    const struct logged_call *calls = analyst->log.calls;
    for (uint32_t i = analyst->log.call_count; i-- > 1;) {
        bool leads_to_link = may_end_spin(analyst, i) ||
                             (spin_failed(analyst, i) && analyst->found[i + 1].idle_before);
        analyst->found[i].idle_before = leads_to_link && calls[i].follows &&
                                        spin_failed(analyst, i - 1) &&
                                        (calls[i].before < SPIN_GAP || was_interrupted(analyst, i));
    }
}

uint32_t spin_first(const struct analyst *analyst, uint32_t call)
{
    while (analyst->found[call].idle_before)
        call--;
    return call;
}
