/* The runtimes of devices, and when they are asked for their records. */
#include "core/event/device.h"
#include "core/paths/paths.h"
#include "core/record/state.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_RUNTIMES = 8 };

static struct added_runtime {
    const struct device_runtime *_Atomic runtime;
    _Atomic pid_t process; /* the one that may flush it; 0 once that is exiting */
} runtimes[MOST_RUNTIMES];
static _Atomic unsigned runtime_count;

static void flush(struct added_runtime *added, bool is_last)
{
    const struct device_runtime *runtime = added->runtime;
    if (!runtime || !runtime->flush || recorder_state != RECORDER_ON || added->process != getpid())
        return;
    int saved_errno = errno;
    runtime->flush(is_last);
    errno = saved_errno;
}

/* It is registered once for each runtime, and such functions run in reverse order. */
static void flush_latest_at_exit(void)
{
    for (unsigned i = MOST_RUNTIMES; i-- > 0;) {
        if (runtimes[i].process) {
            flush(&runtimes[i], true);
            runtimes[i].process = 0;
            return;
        }
    }
}

void device_add_runtime(const struct device_runtime *runtime)
{
    unsigned index = runtime_count++;
    if (index >= MOST_RUNTIMES)
        return;
    int saved_errno = errno;
    runtimes[index].process = getpid();
    runtimes[index].runtime = runtime;
    atexit(flush_latest_at_exit);
    paths_prepare(); /* now, and not in a callback for which the runtime holds its locks */
    errno = saved_errno;
}

bool device_has_runtime(const char *name)
{
    for (unsigned i = 0; i < MOST_RUNTIMES; i++) {
        const struct device_runtime *runtime = runtimes[i].runtime;
        if (runtime && strcmp(runtime->name, name) == 0)
            return true;
    }
    return false;
}

void device_flush_all(bool is_last)
{
    for (unsigned i = 0; i < MOST_RUNTIMES; i++)
        flush(&runtimes[i], is_last);
}
