/* Chooses a job's id and output folder. Each function prints what the user needs to know of it. */
#pragma once

#include "libpmpi/job/launch.h"
#include "libpmpi/job/state.h"

/* On rank 0, for all. A job that began alone, with a session, keeps its folder. */
void output_choose(struct job *job);

/* On the others, once they have its choice. A job that only archives has a folder on each host. */
void output_follow(struct job *job);

/* On each rank that sends no message. Ranks of one launch arrive at the same choice. */
void output_choose_alone(struct job *job, const struct launch *launch);

/* What output_choose_alone() would try first. Makes nothing. */
enum status output_plan(const struct launch *launch, struct destination *output);

/* Whether another process of the launch has written where this one would, or died meaning to. */
bool output_used_by_launch(const struct launch *launch);

/* On rank 0, at the end: makes the folder again if it was removed meanwhile. */
void output_confirm(struct job *job);

/* Takes back what output_choose_alone() made, once rank 0 has chosen another folder. */
void output_withdraw(const struct job *job);
