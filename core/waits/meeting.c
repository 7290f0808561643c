#include "core/waits/meeting.h"

void meeting_needs(struct guest *guest, const struct guest *partner)
{
    if (partner->offer->posted <= guest->answer.ready || partner == guest)
        return;
    guest->answer.ready = guest->answer.posted = partner->offer->posted;
    guest->answer.peer = partner->offer->rank;
}

uint32_t meeting_gate(const struct meeting *meeting, struct guest *guest)
{
    if (meeting->gates && guest->offer->on_main && guest->answer.gate == NONE)
        guest->answer.gate = gates_add(meeting->analyst, meeting->gates, 1, false);
    return guest->answer.gate;
}

void meeting_hold(const struct meeting *meeting, struct guest *guest, uint32_t gate)
{
    if (gate == NONE || guest->offer->call == NONE || guest->answer.releases == UINT16_MAX)
        return;
    gates_release(meeting->analyst, meeting->gates, gate, guest->offer->rank, guest->offer->call);
    guest->answer.releases++;
}
