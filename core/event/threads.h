/* The threads of the process: how each gets a tree, hears of pauses, and hands its tree on. */
#pragma once

#include "core/record/thread.h"

/* The calling thread, up to date with pauses; null if it has no tree and cannot get one. Every slow
 * path starts here. Keeps errno. */
struct thread *thread_get(void);

/* Makes every thread take the slow path once, to see what has changed. */
void threads_alert(void);

/* The same for the calling thread alone. */
void thread_alert(void);

/* Whether the calling thread is between call_mute() and call_unmute(). */
extern THREAD_LOCAL unsigned thread_mutes;

/* What a new thread takes from its creator. */
struct heritage {
    live_ref path; /* the innermost open region; 0 for none */
    bool paused;
};

struct heritage thread_heritage(void);

/* Call it on the new thread, before its first event. */
void thread_inherit(struct heritage heritage);

/* For a worker that is handed new work: it continues the giver's path, unless it has regions open.
 * Keeps errno. */
void thread_adopt(struct heritage heritage);

/* Pauses or resumes the calling thread alone. */
void thread_set_paused(bool paused);

/* Once the recording is over for good: empties the tables that no other thread can be using. */
void threads_empty_tables(void);

/* In a forked child: the calling thread records no more. */
void thread_abandon(void);

/* In a forked child that goes on in a copy. Returns whether other threads were running. */
bool threads_keep_only_this(void);
