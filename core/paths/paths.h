/* Gives each MPI call its call path: a record like its node's, in which the call counts instead.
 * The reader adds the paths to their node. Nothing here changes errno. */
#pragma once

#include "core/record/thread.h"

/* Loads libunwind, if the settings ask for paths. Call it at each call that takes the slow path, so
 * that it happens at the first, which asks the dynamic linker for MPI's functions anyway. */
void paths_prepare(void);

/* At a thread's first event, and at its first one after any news, once it has heard of plugins. */
void paths_take_news(struct thread *thread);

/* Where the call that is beginning counts: at one of the paths of `node`, or at `node` itself if
 * there is none. The wrapper was called from `site`, with the stack pointer `frame`. */
struct live_call *paths_find(struct thread *thread, struct live_call *node, uintptr_t site,
                             uintptr_t frame);

/* The same for a call to another runtime, whose paths are siblings of `node` with a site for each
 * frame. The innermost frames are left out while the name of their file starts as one of
 * `libraries` does, which end with null. */
struct live_node *paths_find_call(struct thread *thread, struct live_node *node,
                                  const char *const *libraries, uintptr_t site, uintptr_t frame);
