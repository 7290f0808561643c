/* Keeps sampled stacks in the live file. All threads share one tree of frames, so a thread needs no
 * state of its own to be sampled. */
#pragma once

#include "core/sample/system_call.h"
#include "core/sample/unwind.h"

#include <pthread.h>

struct sample {
    pthread_t thread;                /* the one that was sampled */
    live_ref region;                 /* the innermost open one, or 0 */
    const char *call;                /* the name of the MPI call in progress, or null */
    struct system_call *system_call; /* or null. The name of its file may be changed. */
    unsigned state;                  /* see FRAME_BLOCKED */
    uint64_t nanoseconds;
};

/* Safe in a signal handler. False if another thread, or the interrupted one, is adding to the live
 * file; then nothing has changed. */
bool frames_add(struct walk *walk, struct sample sample);

/* Whether some samples lack frames because there was no room for them. */
bool frames_ran_out(void);
