/* Timers on a thread's CPU time, by the kernel's own numbers, which is how a signal names them. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* A timer that signals that very thread, and passes the thread's CPU time at this moment, in
 * nanoseconds, as the signal's value. -1 on failure, with errno. */
int timers_create(pid_t thread, int signal);

/* It fires once. Safe in a signal handler. */
void timers_set(int timer, uint64_t nanoseconds);

void timers_delete(int timer);
