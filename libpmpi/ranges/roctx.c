/* ROCTX has no interface for a second tool, so its functions are wrapped. Each call goes on to the
 * real library first, and the program gets that library's result. */
#include "core/hash.h"
#include "core/marks/marks.h"
#include "core/record/names.h"
#include "core/record/state.h"
#include "libpmpi/ranges/roctx_library.h"
#include "libpmpi/ranges/stacks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { LISTS = 1 << 12 };

/* The interval that stands for one of the library's ids. */
struct started {
    uint64_t id, interval;
    struct started *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct started *lists[LISTS];

static struct started **list_of(uint64_t id)
{
    return &lists[hash_add(0, id) % LISTS];
}

static void begin_interval(uint64_t id, const char *name)
{
    int saved_errno = errno;
    struct started *started = malloc(sizeof *started);
    uint64_t interval = started ? stacks_start(STACK_OF_ROCTX, name) : 0;
    if (interval) {
        pthread_mutex_lock(&lock);
        *started = (struct started){id, interval, *list_of(id)};
        *list_of(id) = started;
        pthread_mutex_unlock(&lock);
    } else {
        free(started);
    }
    errno = saved_errno;
}

/* A forked child does not record, and may have inherited the lock held. */
static void end_interval(uint64_t id)
{
    if (recorder_state != RECORDER_ON)
        return;
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    struct started **link = list_of(id);
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    struct started *started = *link;
    if (started)
        *link = started->next;
    pthread_mutex_unlock(&lock);
    if (started)
        interval_end(started->interval);
    free(started);
    errno = saved_errno;
}

EXPORT void roctxMarkA(const char *name)
{
    const struct roctx *real = roctx_library();
    if (real->mark)
        real->mark(name);
    stacks_mark(STACK_OF_ROCTX, name_or_unnamed(name));
}

EXPORT int roctxRangePushA(const char *name)
{
    const struct roctx *real = roctx_library();
    int result = real->push ? real->push(name) : 0;
    int level = stacks_push(STACK_OF_ROCTX, name_or_unnamed(name));
    return real->push ? result : level;
}

EXPORT int roctxRangePop(void)
{
    const struct roctx *real = roctx_library();
    int result = real->pop ? real->pop() : 0;
    int level = stacks_pop(STACK_OF_ROCTX);
    return real->pop ? result : level;
}

EXPORT uint64_t roctxRangeStartA(const char *name)
{
    static _Atomic uint64_t latest;
    const struct roctx *real = roctx_library();
    uint64_t id = real->start ? real->start(name) : ++latest;
    begin_interval(id, name_or_unnamed(name));
    return id;
}

EXPORT void roctxRangeStop(uint64_t id)
{
    const struct roctx *real = roctx_library();
    end_interval(id);
    if (real->stop)
        real->stop(id);
}
