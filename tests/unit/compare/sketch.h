/* Builds a profile from a list of nodes, with round numbers that a test can work with. */
#pragma once

#include "core/profile/profile.h"

#define MILLISECOND 1e6

struct sketch_node {
    const char *name;   /* with `samples`, a sampled function; or else MPI_... is a call */
    const char *parent; /* the name of an earlier one, or null */
    double time;        /* its own, in milliseconds on each rank */
    double extra;       /* what the last rank has beyond that; may be negative */
    double before;
    uint64_t calls, bytes, samples; /* on each rank */
    const char *function, *file;
    uint32_t line, offset;
    const char *module;  /* of a sampled function; null for a frame with no site */
    enum node_kind kind; /* of a node that is no region, sampled function or MPI call */

    double before_extra;        /* as `extra` */
    double shortest, deviation; /* of its visits, in milliseconds. Without either it has none. */
    bool last_rank_only;        /* the others never reach it */

    /* For a sketch that is `measured`. The first is on each rank, and the rest on rank 0 alone. */
    double wait, wait_error, caused, critical, critical_before;
};

struct sketch {
    uint32_t ranks;
    const char *program, *build; /* null for "app" and "b1" */
    double outside;              /* milliseconds outside all nodes */
    struct sketch_node nodes[8]; /* up to the first without a name */
    bool measured;               /* it has the metrics of waiting */
};

/* Fails the test if it cannot. */
struct profile *sketch_profile(const struct sketch *sketch);
