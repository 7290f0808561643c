/* What a rank did in the time before one of its calls. A late rank's interval is compared with that
 * of the rank which waited for it, to find what it had more of. */
#pragma once

#include "core/waits/analyst.h"

enum { SITES_TOLD = 7, MOST_PARTS = 8 };

/* A waiter's interval, in short. */
struct outline {
    float work, transfer, idle;
    struct {
        uint32_t key;
        float work;
    } sites[SITES_TOLD]; /* that of the call that waited, and then the largest */
    uint32_t site_count;
};

enum part_kind { PART_UNEVEN, PART_IN_TURN, PART_TRANSFER, PART_WAIT };

/* One reason why a rank was late: the code before a way's calls, their transfer, or a debt. */
struct part {
    float share; /* of the wait */
    uint32_t index : 30;
    enum part_kind kind : 2;
};

/* The shares add up to less than 1 if the log does not go back far enough. */
struct reasons {
    struct part parts[MOST_PARTS];
    uint32_t count;
    struct part turn; /* the largest piece of work that it did while the other waited */
};

/* The interval before a call that waited, back to when the rank was last in step with its partner.
 * Returns the time from then to the end of the wait. */
uint64_t interval_outline(const struct analyst *analyst, uint32_t call, struct outline *outline);

/* Why a call began `wait` later than that of a rank with this outline, `span` after they were in
 * step. If it was `posted` before the start of `call`, it is not in the log. */
struct reasons interval_explain(const struct analyst *analyst, uint32_t call, uint64_t posted,
                                uint64_t span, uint64_t wait, const struct outline *outline);
