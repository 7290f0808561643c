/* What an operation needs of other ranks, by the rules of MPI. */
#pragma once

#include "tests/unit/simulation/run.h"

/* When an operation was posted, in the real run or in another course of it. */
typedef uint64_t posting_time(const void *context, uint32_t operation);

/* It remembers its answers, so a time must not change once it has been asked for. */
struct needs *needs_create(const struct run *run, posting_time *time, const void *context);
struct needs *needs_create_real(const struct run *run);
void needs_destroy(struct needs *needs);

struct latest {
    uint64_t time;
    uint32_t operation; /* NONE if nothing is needed */
    bool tied;          /* another rank's was posted in the same nanosecond */
};

#define NO_LATEST ((struct latest){.operation = NONE})

struct latest latest_of(const struct run *run, struct latest a, struct latest b);

/* The last to be posted of those that this one needs. For any send, that is its receive. */
struct latest needs_latest(struct needs *needs, uint32_t operation);
