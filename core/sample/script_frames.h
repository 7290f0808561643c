/* Puts the frames of a thread's Python among those of its native stack. */
#pragma once

#include "core/python/frames.h"
#include "core/sample/unwind.h"

struct mixed_stack {
    struct python_memory memory;
    struct python_stack scripts;
    struct mixed_frame frames[MOST_FRAMES + MOST_PYTHON_FRAMES]; /* innermost first */
    unsigned count;
};

/* `addresses` are up to MOST_FRAMES of the thread's. With no Python there, they are all that
 * `mixed` gets. Safe in a signal handler. */
void script_frames_mix(struct mixed_stack *mixed, struct pages *pages, pthread_t thread,
                       const uintptr_t *addresses, unsigned count);
