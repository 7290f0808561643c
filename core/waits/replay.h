/* Plays a rank's calls again as if they cost nothing, which gives the ideal run. The epochs between
 * cuts do not depend on each other, so they are played at once. */
#pragma once

#include "core/waits/meeting.h"

/* Starts zeroed. */
struct replay {
    struct turn *turns;       /* by call */
    struct posting *postings; /* by link */
    uint32_t epochs_left;
};

/* Before the answers come. */
void replay_open(struct analyst *analyst, struct replay *replay);
void replay_take_answer(struct analyst *analyst, struct replay *replay,
                        const struct answer *answer);

void replay_start(struct analyst *analyst, struct replay *replay);
void replay_take_release(struct analyst *analyst, struct replay *replay,
                         const struct moment *release);

/* Says so if it did not reach its end. */
void replay_end(struct analyst *analyst, struct replay *replay);
void replay_clear(struct replay *replay);
