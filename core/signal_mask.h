/* The calling thread's mask of signals as the kernel has it, past the C library and any wrapper.
 * Safe in a signal handler. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define ALL_SIGNALS UINT64_MAX

/* `how` is SIG_BLOCK, SIG_UNBLOCK or SIG_SETMASK. Returns the mask as it was. */
static inline uint64_t signal_mask_change(int how, uint64_t signals)
{
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

static inline uint64_t signal_mask_of(const sigset_t *set)
{
    uint64_t signals;
    memcpy(&signals, set, sizeof signals);
    return signals;
}
