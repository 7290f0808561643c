/* Pairs the sends of some ranks with their receives, and corrects those ranks' times so that every
 * message arrives after it was sent. Memory grows with the messages, and not with other events. */
#pragma once

#include "core/profile/rank.h"

#include <glib.h>

/* Viewers round times by a nanosecond or two, so what must keep its order lies this far apart. */
enum { CLEARANCE = 4 };

/* One end of a message: a send at the start of its call, or a receive just before the end. */
struct arrow_end {
    uint64_t time;  /* as recorded */
    uint64_t shift; /* what the rank's times from here on are corrected by */
    uint64_t posted;
    struct arrow_end *partner; /* null if the other end is not there */
    int32_t from, to, tag;
    uint32_t communicator, thread;
    uint32_t lane;
    bool is_receive;
};

/* One rank's ends. */
struct lane {
    int32_t rank;
    bool aligned;
    uint64_t clock_error;
    uint64_t start; /* of its first event, as recorded */
    uint64_t shift; /* of its times before the first end */
    size_t first;   /* the place of its first end, in both arrays of `struct arrows` */
    size_t count;
};

/* Starts zeroed. */
struct arrows {
    GArray *lanes;               /* ascending by rank */
    GArray *ends;                /* each lane's in the order of its transfers */
    struct arrow_end **in_order; /* each lane's by time */
};

/* Gives a traced rank the next lane. */
void arrows_add(struct arrows *arrows, const struct rank *rank);

/* Call these once each, in this order, after the last rank. */
void arrows_match(struct arrows *arrows);
void arrows_point_forward(struct arrows *arrows);

void arrows_clear(struct arrows *arrows);

static inline struct lane *arrows_lane(const struct arrows *arrows, size_t index)
{
    return &g_array_index(arrows->lanes, struct lane, index);
}

static inline struct arrow_end *arrows_end(const struct arrows *arrows, size_t index)
{
    return &g_array_index(arrows->ends, struct arrow_end, index);
}

/* A recorded time of a lane, corrected. Times keep their order. */
uint64_t arrows_correct(const struct arrows *arrows, const struct lane *lane, uint64_t time);
