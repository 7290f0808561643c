/* Gives deep work a stack with room. The program may have called from a coroutine, a small thread
 * or a signal stack, with a few KiB to spare. But its handlers should not find themselves on a
 * stack of the profiler's: a garbage collector's would scan from there to the thread's own.
 *
 * Work is deep if it formats text, has a path on the stack, loads a library or unwinds. These
 * functions nest, are safe in a signal handler, and keep errno. An unwinder gets from the work to
 * their caller. On other processors than x86-64 and AArch64 the work stays on the caller's stack.
 */
#pragma once

#include <stdbool.h>

/* Only the pages that are used take memory. Valgrind takes a shorter jump for a large frame. */
enum { OWN_STACK_SIZE = 2 << 20 };

typedef void own_stack_work(void *context);

/* For brief work. It runs on a stack of the profiler's, and signals wait until it is done. If
 * memory is too short for a stack, the work runs on the caller's. */
void own_stack_run(own_stack_work *work, void *context);

/* The same, but then the work is left undone and the result is false. */
bool own_stack_try(own_stack_work *work, void *context);

/* For work that is frequent, or takes a lock that a stopped thread may hold. On the thread's own
 * stack with ample room it is a plain call. Elsewhere it is own_stack_run(). */
void own_stack_run_open(own_stack_work *work, void *context);

/* The same for work that waits for other processes, and so must stay open to signals on the
 * profiler's stack too. They wait only if the caller is on a signal stack. */
void own_stack_run_waiting(own_stack_work *work, void *context);

/* Lets those two stay on the stack of a thread that blocks signals, which they cannot tell from one
 * that is in a handler. Not safe in a handler. */
void own_stack_learn_thread(void);

/* Whether the caller is work for which signals wait. It must not change the mask: glibc would open
 * its own signals. */
bool own_stack_holds_signals(void);

/* In such work, runs the handlers of the signals that wait, on the stack that the thread came from.
 * Call it while waiting for a lock: a collector may have stopped the holder, and resumes it only
 * when this thread has stopped too. */
void own_stack_let_signals_in(void);

/* The lowest address of OWN_STACK_SIZE bytes that start with a guard page, or null. These two may
 * change errno. */
char *own_stack_take(void);
void own_stack_give_back(char *stack);
