#include "core/waits/gates.h"

#include <stdlib.h>

enum { TO_GATE = -1 };

struct gate {
    uint64_t time;
    uint32_t epoch, missing, first_arc;
    bool ends_epoch;
};

struct arc {
    uint32_t next, target;
    int32_t rank; /* or TO_GATE */
};

uint32_t gates_add(struct analyst *analyst, struct gates *gates, uint32_t inputs, bool ends_epoch)
{
    struct gate *all = analyst_grow_array(analyst, gates->gates, &gates->gate_room,
                                          gates->gate_count + 1, sizeof *all);
    if (!all)
        return NONE;
    gates->gates = all;
    all[gates->gate_count] =
        (struct gate){.missing = inputs, .first_arc = NONE, .ends_epoch = ends_epoch};
    return (uint32_t)gates->gate_count++;
}

void gates_release(struct analyst *analyst, struct gates *gates, uint32_t from, int32_t rank,
                   uint32_t call)
{
    struct arc *all = from == NONE ? NULL
                                   : analyst_grow_array(analyst, gates->arcs, &gates->arc_room,
                                                        gates->arc_count + 1, sizeof *all);
    if (!all)
        return;
    gates->arcs = all;
    all[gates->arc_count] = (struct arc){gates->gates[from].first_arc, call, rank};
    gates->gates[from].first_arc = (uint32_t)gates->arc_count++;
}

void gates_join(struct analyst *analyst, struct gates *gates, uint32_t from, uint32_t to)
{
    if (from == NONE || to == NONE)
        return;
    gates->gates[to].missing++;
    gates_release(analyst, gates, from, TO_GATE, to);
}

void gates_take_post(struct analyst *analyst, struct gates *gates, const struct moment *post)
{
    struct gate *gate = &gates->gates[post->target];
    if (post->epoch > gate->epoch || (post->epoch == gate->epoch && post->time > gate->time)) {
        gate->epoch = post->epoch;
        gate->time = post->time;
    }
    if (--gate->missing)
        return;
    if (gate->ends_epoch)
        gates->epochs += gate->time;
    for (uint32_t i = gate->first_arc; i != NONE; i = gates->arcs[i].next) {
        const struct arc *arc = &gates->arcs[i];
        struct moment moment = {gate->time, gate->epoch, arc->target};
        if (arc->rank == TO_GATE)
            analyst_send(analyst, analyst->id, NOTE_POST, &moment, sizeof moment);
        else
            analyst_send(analyst, arc->rank, NOTE_RELEASE, &moment, sizeof moment);
    }
}

void gates_clear(struct gates *gates)
{
    free(gates->gates);
    free(gates->arcs);
    *gates = (struct gates){.epochs = gates->epochs};
}
