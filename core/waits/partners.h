/* Finds when the partners of each call were ready, and so how long it waited. */
#pragma once

#include "core/waits/meeting.h"

/* Sends each link to its host. */
void partners_offer(struct analyst *analyst);

void partners_take_answer(struct analyst *analyst, const struct answer *answer);

/* After all answers: sets each call's `wait`, and its `doubt`. Where it is `unmatched`, the wait is
 * the least that it can have been. */
void partners_settle(struct analyst *analyst);
