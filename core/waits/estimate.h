/* From the calls in a log to all of a node's calls. The long ones are all there. For the others,
 * the windows give a share, and the node's exact total gives the scale. */
#pragma once

#include "core/waits/analyst.h"

struct estimate {
    double value;
    double error; /* about a 95% bound */
};

/* A part of a whole, in one call. */
struct portion {
    double part, whole, doubt;
    bool is_known;
};

typedef struct portion portion_of(const struct logged_call *call, const struct insight *found);

/* The waiting in a call, and the parts of it and of the code before it that are critical. */
portion_of estimate_wait_of, estimate_critical_of, estimate_before_of;

/* How many calls like it a call in the log stands for, up to a factor. */
double estimate_weight(const struct analyst *analyst, uint32_t call);

/* Guesses the waits of long calls that are unmatched, and then fills each tally's waiting. */
void estimate_waits(struct analyst *analyst);

/* After the critical path was walked: fills each tally's part of it. Returns the largest error. */
double estimate_path(struct analyst *analyst);
