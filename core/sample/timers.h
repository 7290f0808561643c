/* Timers on a thread's CPU time, by the kernel's own numbers, which is how a signal names them. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Its default action is none, so one that arrives after an exec, or after the handler was reset
 * behind the C library's back, does no harm. SIGPROF would kill the process. */
#define SAMPLE_SIGNAL SIGURG

/* A timer that signals that very thread. -1 on failure, with errno. */
int timers_create(pid_t thread);

/* Whether the signal came from one of these timers, and not from the program or one of its own. */
bool timers_sent(const siginfo_t *info);

/* The thread's CPU time when the timer that sent this was made, in nanoseconds. */
uint64_t timers_birth(const siginfo_t *info);

/* It fires once. Returns the time that was left. Safe in a signal handler. */
uint64_t timers_set(int timer, uint64_t nanoseconds);

/* The same for a timer of the calling thread, which the functions below then act on. */
void timers_set_own(int timer, uint64_t nanoseconds);

/* The same after a timer's signal. Of a thread's two timers, only one goes on. */
void timers_set_again(const siginfo_t *info, uint64_t nanoseconds);

/* Keeps the thread's timer from firing until it is resumed. Safe in a signal handler, like the two
 * below. */
void timers_pause(void);
void timers_resume(void);

/* The thread's CPU time outside of pauses, in nanoseconds. Only outside of one. */
uint64_t timers_own_time(void);

/* The CPU time of any thread of this process, with its pauses. */
uint64_t timers_time_of(pid_t thread);

/* Samples come at random, so that they cannot keep time with a loop of the program. */
uint64_t timers_random_below(uint64_t limit);
uint64_t timers_random_period(uint64_t mean);

/* Whether any thread is paused, or has been for this much CPU time at once. */
bool timers_were_paused_for(uint64_t nanoseconds);

/* When the thread ends or is a forked child's. */
void timers_forget_own(void);

void timers_delete(int timer);
