/* Samples a thread that is blocked, from another thread. It sends no signal, so no call is cut
 * short. docs/sampling.md says which waits count. */
#pragma once

#include "core/sample/sampled_thread.h"

#include <sys/types.h>

/* Times are in nanoseconds. */
struct watched {
    struct sampled_thread thread;
    pid_t id;
    uint64_t looked_at, cpu_time; /* as of the latest look */
    uint64_t charged;             /* how much of blocked_clock() is in samples, or was given up */
    uint64_t longest_gap;         /* between looks, since then */
    bool is_idle;                 /* it was in a wait that does not count */
    struct watched *next;
};

/* For the calling thread. */
struct watched blocked_begin(void);

/* Takes a sample if the thread is blocked. The thread must not end meanwhile, and no library may be
 * unloaded. It needs a deep stack, and may run on only one thread. */
void blocked_look(struct watched *watched);

/* Whether the kernel has refused to tell what a thread does, or to read its stack. */
bool blocked_was_refused(void);
