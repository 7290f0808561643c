/* The system calls that samples found the main threads in, by the user's function that led to them
 * and by what they waited for. Times are nanoseconds. */
#pragma once

#include "core/profile/blocking.h"
#include "tools/analysis/inquiry.h"

enum { MOST_STALLS = 4 };

struct stall {
    enum block_cause cause;
    uint32_t function; /* a frame: the innermost of the user's own, or else of any library */
    uint32_t heaviest; /* its system call with the most time */
    double time, blocked, samples; /* summed over ranks */
    struct stall_part {
        double time, in_heaviest;
    } * by_member; /* of the panel, if there is one */
};

struct stalls {
    struct stall all[MOST_STALLS]; /* the most time first */
    uint32_t count;
    uint32_t *of_node; /* by node of a system call: its index there; or NONE */
};

/* Leaves out waits that may be for work: for a device, or for threads that are busy. The result
 * must be cleared. */
struct stalls stalls_find(struct inquiry *inquiry);
void stalls_clear(struct stalls *stalls);

/* The innermost frame above a system call that has a name, and is not in a language's library. */
uint32_t stall_named_frame(const struct profile *profile, uint32_t call);
