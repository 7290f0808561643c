/* Where a sample lands. The kernel puts several KiB on the stack before any handler runs, so each
 * thread gets a signal stack of the profiler's, unless the program has given it one with room for
 * that. All of this is about the calling thread, and safe in a signal handler. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef int sigaltstack_function(const stack_t *stack, stack_t *old);

/* False if the thread is running on its signal stack, which then cannot change. */
bool landing_prepare(void);

/* The same from a handler, whose return sets the signal stack to the one in `context`. */
void landing_prepare_on_return(ucontext_t *context);

/* Around work in a handler that has left the signal stack. libunwind opens glibc's own signals,
 * which would land on the handler's frame. Resuming blocks all signals again. */
stack_t landing_suspend(void);
void landing_resume(const stack_t *suspended);

/* Whether this signal stack is the profiler's, in a thread that the program gave none. */
bool landing_is_unasked(const stack_t *stack);

/* When the thread ends. */
void landing_release(void);

/* The program's sigaltstack() once the signal is shared, which never shows the profiler's stack.
 * `real` is the C library's. */
int landing_change(sigaltstack_function *real, const stack_t *stack, stack_t *old);
