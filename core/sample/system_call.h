/* Tells what a thread's system call is, and what it waits for. Safe in a signal handler, on a stack
 * with room for some paths. */
#pragma once

#include "core/kernel_counts.h"
#include "core/profile/blocking.h"
#include "core/sample/memory.h"

#include <limits.h>
#include <ucontext.h>

struct system_call {
    char name[32];
    enum block_cause cause;
    char file[PATH_MAX]; /* empty if it has none, or that is not known */
};

/* The call that a thread of this process is blocked in. `pages` must make copies. */
void system_call_describe(struct system_call *call, pid_t thread, const struct kernel_call *made,
                          struct pages *pages);

/* The call from which the calling thread was returning when it was interrupted. False unless there
 * is one, and it was on a file or a standard stream. */
bool system_call_just_made(struct system_call *call, const ucontext_t *context,
                           struct pages *pages);
