/* Runs a handler of the program's from one of the profiler's, which the kernel has entered on the
 * signal stack with all signals blocked. */
#pragma once

#include <signal.h>

/* The handler runs on the stack that the kernel would have chosen without the profiler, on x86-64.
 * So it may start only when the caller returns, which must leave `context` alone from here on. */
void handler_run(const struct sigaction *action, int number, siginfo_t *info, ucontext_t *context);
