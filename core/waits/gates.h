/* The ideal run's dependencies, on the ranks that found them. A gate opens once all of its inputs
 * have come, at the latest of their times, and passes that on to other gates and to calls. */
#pragma once

#include "core/waits/analyst.h"

/* A moment of the ideal run: the time since the cut that began an epoch. It is the content of a
 * NOTE_POST, whose target is a gate, and of a NOTE_RELEASE, whose target is a call. */
struct moment {
    uint64_t time;
    uint32_t epoch, target;
};

/* Starts zeroed. */
struct gates {
    struct gate *gates;
    struct arc *arcs;
    size_t gate_count, gate_room, arc_count, arc_room;
    uint64_t epochs; /* the lengths of those that ended at gates of this rank */
};

/* A gate for `inputs` notes. NONE if memory is short, which the functions below accept. */
uint32_t gates_add(struct analyst *analyst, struct gates *gates, uint32_t inputs, bool ends_epoch);

/* Makes one gate a further input of another, or of a rank's call. */
void gates_join(struct analyst *analyst, struct gates *gates, uint32_t from, uint32_t to);
void gates_release(struct analyst *analyst, struct gates *gates, uint32_t from, int32_t rank,
                   uint32_t call);

void gates_take_post(struct analyst *analyst, struct gates *gates, const struct moment *post);

/* Keeps `epochs`. */
void gates_clear(struct gates *gates);
