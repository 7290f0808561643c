/* A thread that blocks the sampler's signal would have no samples, and the one that is pending
 * would show in sigpending() and signalfd(), and swallow the program's next signal.
 *
 * While the program has no handler for it, the signal is kept open and shown as blocked, until one
 * of the program's own arrives. Once it has a handler the mask is the kernel's, because siglongjmp,
 * ppoll and others change it unseen, and the thread's timer pauses instead. All of this is about
 * the calling thread, and safe in a handler. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef int mask_function(int how, const sigset_t *set, sigset_t *old);

/* Starts to pretend or pauses the timer, if the signal is blocked. The actions must be shared. */
void masks_open(void);

/* Stops pretending, if the program now has a handler. */
void masks_follow_action(void);

/* The program's sigprocmask() or pthread_sigmask(). `real` is the C library's. */
int masks_change(mask_function *real, int how, const sigset_t *set, sigset_t *old);

/* Makes the kernel's mask what the program takes it for, as before a new thread inherits it. */
void masks_yield(void);

/* Pretends again, if the thread has yielded or put a signal off. */
void masks_retake(void);

/* In the handler, for a signal that is no sample. True if the program has it blocked; then it is
 * pending again. */
bool masks_put_off(siginfo_t *info, ucontext_t *context);

/* Whether any thread has put one off, and so went unsampled for a time. */
bool masks_were_closed(void);
