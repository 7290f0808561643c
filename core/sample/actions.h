/* Shares the sampler's signal with the program. The kernel has the sampler's handler, and the
 * program sets and reads an action that is kept here. So is any action with SA_ONSTACK, which a
 * relay keeps off the profiler's signal stack. All but actions_share() is safe in a handler. */
#pragma once

#include "core/sample/timers.h"

#include <signal.h>
#include <stdbool.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);
typedef int sigaction_function(int number, const struct sigaction *action, struct sigaction *old);

/* Installs the handler, to run on the signal stack with all signals blocked. On one thread at a
 * time. */
void actions_share(signal_handler *handler);

bool actions_are_shared(void);

/* Whether the program has a handler for the sampler's signal. */
bool actions_program_handles(void);

/* In a forked child: the kernel gets the program's own actions. */
void actions_give_back(void);

/* The program's sigaction(), for any signal. `real` is the C library's. */
int actions_change(sigaction_function *real, int number, const struct sigaction *action,
                   struct sigaction *old);

/* The program's handler for another signal, given the one that the kernel has or had. */
sighandler_t actions_reveal(int number, sighandler_t handler);

/* Does with a signal that is no sample what the kernel would have done. It must be the last thing
 * in a handler, and may not return. */
void actions_deliver(int number, siginfo_t *info, ucontext_t *context);

/* Whether the handler was replaced in a way that does not lead through actions_change(). */
bool actions_were_displaced(void);
