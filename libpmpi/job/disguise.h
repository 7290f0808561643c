/* Hides a signal handler of the profiler's from the program, which sees SIG_DFL in its place. The
 * same wrappers let the sampler share its signal; see core/sample/actions.h.
 *
 * Programs act on the handler that they find: some install their own only over SIG_DFL, and some
 * call the old one and expect it to end the process, or else to return. All of this is safe in a
 * signal handler. */
#pragma once

#include <signal.h>

void disguise_handler(sighandler_t handler);

/* The handler that is really installed. */
sighandler_t disguise_look_behind(int number);
