/* What the code before each call site costs the run, and why. The loss of a piece of code is its
 * time on the critical path less the mean time of like ranks in it. It is split here, once, so that
 * no two findings claim the same seconds. Times are nanoseconds. */
#pragma once

#include "tools/analysis/panel.h"

/* The code before a site and its twins, on the ranks of one role. */
struct piece {
    uint32_t role, lead; /* see twins.h */
    double mean;

    /* The rest is zero unless the critical path is known. */
    const struct panelist *culprit; /* the busiest of those that are much on the path in it */
    uint32_t site;                  /* at which that rank has the code */
    double own;                     /* that rank's time in it */
    double critical;                /* these four are sums over ranks */
    double caused, caused_in_turn;
    struct waiters {
        double all;           /* as far as the ranks list their waits */
        double alike;         /* of this role */
        double relayed;       /* the part of that in which their partner had another role */
        double other;         /* of other roles, but not idle ones */
        double late_receiver; /* in sends, but not of an idle role */
        double longest_send;
        uint32_t send_site, receiver_site; /* of that one, and of its cause */
        int32_t receiver;
    } waiters;

    bool is_in_turn; /* like ranks wait for it with no such work of their own */
    bool is_skipped; /* some like ranks never make its call */
    bool is_late_receiver;

    /* The gains. */
    double uneven;  /* the culprit has more of it than the mean */
    double moving;  /* beyond that, the late rank changes from step to step */
    double in_turn; /* the mean rank waits this long for it, and could work meanwhile */
};

struct pieces {
    struct piece *all; /* by role and column; that of a twin is empty */
    uint32_t count;
    uint32_t leads[MOST_COLUMNS];
};

/* Needs the inquiry's panel and roles. */
struct pieces *pieces_make(const struct inquiry *inquiry);
void pieces_destroy(struct pieces *pieces);

/* A member's value in a piece. */
double piece_value(const struct inquiry *inquiry, const struct pieces *pieces,
                   const struct panelist *member, uint32_t lead, enum site_value value);

/* The mean idle time of a role's ranks, which is the most that balancing them can gain. */
double role_idle(const struct panel *panel, uint32_t role);

/* A finding about the code before a site, but for its gain, text and evidence. */
struct finding piece_finding(const struct inquiry *inquiry, uint32_t site, int32_t rank);
