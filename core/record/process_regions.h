/* Regions that all threads record under. Each is an ordinary region of the thread that began it.
 * Any other thread moves to an anchor below it, as soon as it has no open region of its own. */
#pragma once

#include "core/record/thread.h"

/* Makes the thread's innermost open region one of them. False if the store's lock cannot be had. */
bool process_regions_share(struct thread *thread, struct live_node *node);

/* Hangs the thread's tree under the innermost process region. False while its own open regions
 * keep it from moving. */
bool process_regions_follow(struct thread *thread);

/* When a region ends on a thread that has process regions open. */
void process_regions_leave(struct thread *thread, struct live_node *node);

/* 0 if none is open. It takes no lock. */
live_ref process_regions_innermost(void);
