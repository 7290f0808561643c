/* Corrects the times of some ranks, so that every message is drawn to arrive after it was sent. */
#pragma once

#include "core/match/pairing.h"

/* Nanoseconds by which times may move before the user is told. */
enum { NOTABLE_SHIFT = 100000 };

/* Starts zeroed. */
struct arrows {
    struct pairing pairing;
    uint64_t *lane_shifts; /* by lane: what its times before the first end are corrected by */
    uint64_t *end_shifts;  /* by end: the same for its lane's times from there on */
    struct message_end **in_order; /* each lane's ends by time */
};

/* Call it once, after pairing_match(). Parts any pairs that no order of events allows. */
void arrows_point_forward(struct arrows *arrows);

void arrows_clear(struct arrows *arrows);

/* The corrected time of an end, and any other time of a lane, corrected. Times keep their order. */
uint64_t arrows_time(const struct arrows *arrows, const struct message_end *end);
uint64_t arrows_correct(const struct arrows *arrows, size_t lane, uint64_t time);

/* The corrected start of the first event, and the most by which any time is corrected. */
uint64_t arrows_origin(const struct arrows *arrows);
uint64_t arrows_largest_shift(const struct arrows *arrows);
