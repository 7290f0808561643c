/* The threads of the process: how each gets a tree, hears of pauses, and hands its tree on. */
#pragma once

#include "core/record/thread.h"

/* The calling thread, up to date with pauses; null if it has no tree and cannot get one. Every slow
 * path starts here. Keeps errno. */
struct thread *thread_get(void);

/* The same, but null unless the recorder is on. */
struct thread *thread_get_recording(void);

/* Call it on the new thread, before its first event. */
void thread_inherit(struct heritage heritage);

/* For a worker that is handed new work: it continues the giver's path, unless it has regions open.
 * Keeps errno. */
void thread_adopt(struct heritage heritage);

/* Pauses or resumes the calling thread alone. */
void thread_set_paused(bool paused);

/* Once the recording is over for good: empties the tables that no other thread can be using. */
void threads_empty_tables(void);
