/* Timers on a thread's CPU time, by the kernel's own numbers, which is how a signal names them. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A timer that signals that very thread. -1 on failure, with errno. */
int timers_create(pid_t thread, int signal);

/* Whether the signal came from one of these timers, and not from the program or one of its own. */
bool timers_sent(const siginfo_t *info);

/* The thread's CPU time when the timer that sent this was made, in nanoseconds. */
uint64_t timers_birth(const siginfo_t *info);

/* It fires once. Safe in a signal handler. */
void timers_set(int timer, uint64_t nanoseconds);

void timers_delete(int timer);
