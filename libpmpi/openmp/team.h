/* One run of a parallel region, and how long each of its threads waits.
 *
 * A runtime may tell a worker that its last barrier has ended only when it has new work for it. So
 * workers just note times, and the thread that began the region adds them up when that ends. */
#pragma once

#include "core/event/threads.h"

struct team;
struct member;

/* Opens the region's node, for at most `size` threads. Null if nothing is recorded. */
struct team *team_begin(uintptr_t site, unsigned size);

/* On the same thread. */
void team_end(struct team *team);

/* The calling thread starts its share, under the region's node. Null if it is not followed. */
struct member *team_join(struct team *team, unsigned index);
void member_leave(struct member *member);

/* Around a barrier, and around the tasks that the thread runs while it is there. */
void member_set_at_barrier(struct member *member, bool at_barrier);
void member_set_in_task(struct member *member, bool in_task);
