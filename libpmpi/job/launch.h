/* What a process can learn about its launch without sending a message. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct launch {
    int rank, size;    /* 0 and 1 if no known launcher started it */
    uint64_t key;      /* the same on all ranks of a launch, and different in the next */
    bool key_is_local; /* the launcher is unknown, so only ranks on one host agree on the key */
    uint64_t began;    /* when the rank's first process started, in nanoseconds since 1970 */
    int parent;        /* of that process: the launcher, or its agent on this host */
    bool has_recording_ancestor;
};

struct launch launch_find(void);

/* For a process without MPI. A rank's child inherits the rank's variables, but is no rank. */
void launch_set_child_apart(struct launch *launch);
