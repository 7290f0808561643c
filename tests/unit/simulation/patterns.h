/* The programs that the simulator plays. A run is one or more phases. */
#pragma once

#include "tests/unit/simulation/run.h"

enum pattern {
    PATTERN_COLLECTIVE, /* work, then a collective */
    PATTERN_HALO,       /* work, then nonblocking messages to and from the ranks on both sides */
    PATTERN_SHIFT,      /* work, then MPI_Sendrecv around a ring */
    PATTERN_PIPELINE,   /* each receives from the rank before, works, and sends to the next */
    PATTERN_TURNS,      /* the same in a ring, so that one rank works at a time */
    PATTERN_SWEEP,      /* a wave that crosses a grid of ranks and comes back */
    PATTERN_FARM,       /* rank 0 gives a task to whichever rank is done first */
    PATTERN_PAIRS,      /* blocking messages between random ranks */
    PATTERN_TANGLE,     /* random tags and communicators, posted and completed out of order */
    PATTERN_COUNT,
};

enum imbalance {
    IMBALANCE_NONE,
    IMBALANCE_STATIC, /* the culprit has more work in each step */
    IMBALANCE_MOVING, /* a random rank has */
    IMBALANCE_RARE,   /* a random rank has, once in RARE_PERIOD steps on average */
    IMBALANCE_COUNT,
};

enum { RARE_PERIOD = 500 };

enum grouping { GROUPS_WORLD, GROUPS_SPLIT, GROUPS_INTER, GROUPS_COUNT };

struct phase {
    enum pattern pattern;
    uint32_t steps;
    uint32_t line;  /* of all its sites */
    uint64_t work;  /* of each rank in a step */
    uint64_t noise; /* the mean of what is added to that at random */
    uint64_t cost;  /* of a call that moves data, once its partners are there */

    enum imbalance imbalance;
    int32_t culprit;
    uint64_t extra;

    enum link_kind collective;
    enum grouping grouping;
    bool nonblocking; /* of collectives. Of a halo: it waits for each request by itself. */
    bool rendezvous, probes, polls;
    uint32_t idle_calls; /* in each step, on each rank: calls that have no partner */
};

/* Any pattern with any options, in which each rank makes about `calls` calls. */
struct phase phase_at_random(struct run *run, uint32_t line, uint32_t calls);

void phase_play(struct run *run, const struct phase *phase);

/* Up to three random phases, after which the ranks end at different times. */
struct run *run_at_random(int32_t size, uint32_t calls, uint32_t seed);
