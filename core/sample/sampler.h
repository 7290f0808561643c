/* Interrupts each thread after it has used some CPU time, and records its stack. Nothing here
 * changes errno. */
#pragma once

#include <stdbool.h>

/* Starts sampling every thread if the settings ask for it and it has not started yet. The recorder
 * must be on. Sampling ends when the recording does, or when the settings no longer ask for it. */
void sampler_follow_settings(void);

/* The calling thread's next sample will not stand for the time before this. */
void sampler_start_run(void);

bool sampler_is_on(void);

/* Call it first on a new thread, if sampling was on when that was created. */
void sampler_watch_this_thread(void);

/* Adds warnings about what went wrong meanwhile. Call it before the profile is made. */
void sampler_report(void);
