/* Wraps pthread_create, so that a new thread continues the path that its creator was on, is
 * sampled, and has its CPUs noted. */
#include "core/event/threads.h"
#include "core/record/placement.h"
#include "core/sample/sampler.h"
#include "core/sample/watcher.h"
#include "libpmpi/interpose/table.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

struct start {
    void *(*function)(void *);
    void *argument;
    struct heritage heritage;
    bool sampled, placed;
};

static void *start_thread(void *context)
{
    struct start start = *(struct start *)context;
    free(context);
    thread_inherit(start.heritage);
    if (start.sampled)
        sampler_watch_this_thread();
    if (start.placed)
        placement_watch_this_thread();
    return start.function(start.argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument)
{
    int saved_errno = errno;
    __typeof__(pthread_create) *create = NEXT(pthread_create);
    if (watcher_is_being_created())
        return create(thread, attributes, function, argument);
    struct heritage heritage = thread_heritage();
    bool sampled = sampler_before_new_thread(), placed = placement_watches_new_threads();
    struct start *start =
        heritage.path || heritage.paused || sampled || placed ? malloc(sizeof *start) : NULL;
    errno = saved_errno;
    if (start)
        *start = (struct start){function, argument, heritage, sampled, placed};
    int error = start ? create(thread, attributes, start_thread, start)
                      : create(thread, attributes, function, argument);
    sampler_after_new_thread();
    if (error)
        free(start);
    return error;
}
