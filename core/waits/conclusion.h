/* Turns what an analyst has found into its rank's results. */
#pragma once

#include "core/waits/blame.h"
#include "core/waits/path.h"
#include "core/waits/results.h"

/* Sends the rank's part of the job's sums to rank 0. `epochs` is that of its gates. */
void conclusion_send_sums(struct analyst *analyst, uint64_t epochs);

/* On rank 0: says the sums. */
void conclusion_say_sums(struct analyst *analyst, const struct notes *notes);

/* Once those were heard. Takes the path's stretches. */
void conclusion_draw(struct analyst *analyst, const struct blame *blame, struct path *path,
                     struct wait_results *results);
