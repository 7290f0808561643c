/* One run of a parallel region, and what each of its threads does there.
 *
 * A runtime may tell a worker that its last barrier has ended only when it has new work for it. So
 * a worker just shows its times whenever it starts to wait, and never touches the team after that
 * last wait. The thread that began the region adds them up. Nothing here changes errno. */
#pragma once

#include "core/event/threads.h"

struct team;

/* Opens a region of at most `size` threads. As NODE_PARALLEL it is a step of their path, and as
 * NODE_TEAM a row beside the tree. Null if nothing is recorded, as for a `site` of 0. */
struct team *team_begin(uintptr_t site, unsigned size, enum node_kind kind);

/* On the same thread, and for null too. */
void team_end(struct team *team);

/* What the workers continue. */
struct heritage team_heritage(const struct team *team);

/* The calling thread starts its share, as one of `size`. With a null team, a worker leaves its
 * last one. The functions below concern the team that a thread joined last, and do nothing without
 * one. */
void team_join(struct team *team, unsigned index, unsigned size);

/* Whether the thread is at work, and others may be at work with it. */
bool member_has_company(void);

/* Around a wait for the team. Tasks that the thread runs meanwhile are work. If the wait
 * `ends_phase`, every member passes it, and none before all have come. */
void member_begin_wait(void);
void member_end_wait(bool ends_phase);

bool member_waits(void);
void member_set_in_task(bool in_task);

/* The team has a task whose start will not be seen, so its waits cannot be told from work. */
void member_lose_task(void);
