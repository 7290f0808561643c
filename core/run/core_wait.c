#include "core/run/core_wait.h"

#include "core/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t thread;
static bool started;
static uint64_t first_wait, first_ticks;

/* The file has three numbers: time on a core, time waiting for one, and turns. A kernel that keeps
 * no count gives zeros. */
static bool read_wait(uint64_t *wait)
{
    int saved_errno = errno;
    char path[64], line[96] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", thread);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool was_read = file >= 0 && read(file, line, sizeof line - 1) > 0;
    if (file >= 0)
        close(file);
    char *rest = line + strcspn(line, " ");
    *wait = strtoull(rest, &rest, 10);
    bool counted = was_read && strtoull(rest, NULL, 10) > 0;
    errno = saved_errno;
    return counted;
}

void core_wait_start(void)
{
    thread = gettid();
    started = read_wait(&first_wait);
    first_ticks = clock_ticks();
}

uint64_t core_wait_end(uint64_t run_ticks)
{
    uint64_t ticks = ticks_between(first_ticks, clock_ticks()), wait;
    if (!started || !read_wait(&wait) || wait < first_wait)
        return 0;
    double share = run_ticks < ticks ? (double)run_ticks / (double)ticks : 1;
    return (uint64_t)((double)(wait - first_wait) * share) + 1;
}
