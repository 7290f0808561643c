/* Interrupts each thread after it has used some CPU time, and records its stack. A watcher
 * does so for threads that are blocked. Nothing here changes errno. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Starts sampling every thread if the settings ask for it and it has not started yet. The recorder
 * must be on. Sampling ends when the recording does, or when the settings no longer ask for it. */
void sampler_follow_settings(void);

/* The calling thread's next sample will not stand for the time before this. */
void sampler_start_run(void);

/* Around the creation of a thread. If the first is true, the new thread must start with
 * sampler_watch_this_thread(). That is so even before sampling starts, because only a thread itself
 * can make ready for it. */
bool sampler_before_new_thread(void);
void sampler_after_new_thread(void);
void sampler_watch_this_thread(void);

/* For a signal that the calling thread took by sigwait() or the like. True if it was the sampler's,
 * which the program must not see. */
bool sampler_take_back(const siginfo_t *info);

/* Adds warnings about what went wrong meanwhile. Call it before the profile is made. */
void sampler_report(void);
