/* The critical path. A token walks back in time along a rank, and passes to the partner where a
 * wait ended. A cut, where all ranks met, starts a token of its own, so they walk at once. */
#pragma once

#include "core/waits/analyst.h"

/* Starts zeroed. */
struct path {
    struct stretch *stretches; /* of a traced rank, in no order */
    size_t count, room;
};

void path_start(struct analyst *analyst, struct path *path);

/* For a NOTE_TOKEN, which holds a time. Adds to the calls' `critical` and `critical_before`. */
void path_walk(struct analyst *analyst, struct path *path, uint64_t time);
