#include "instrument/sleepers.h"

#include "core/kernel_counts.h"
#include "core/thread_id.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NAP_NANOSECONDS = 5000000, MOST_NAPS = 200 };

static void look_at(pid_t thread, void *are_asleep)
{
    struct kernel_call call;
    if (*(bool *)are_asleep && thread != thread_id())
        *(bool *)are_asleep =
            kernel_thread_state(thread, &call) == THREAD_BLOCKED && call.number != NO_SYSTEM_CALL;
}

bool sleepers_await(void)
{
    static unsigned naps;
    for (;; naps++) {
        bool are_asleep = true;
        if (!kernel_each_thread(look_at, &are_asleep))
            return false;
        if (are_asleep || naps == MOST_NAPS)
            return are_asleep;
        /* nanosleep() could be cancelled. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
}
