/* Wraps pthread_create, so that a new thread continues the path that its creator was on, and is
 * sampled. */
#include "core/live/threads.h"
#include "core/sample/sampler.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

struct start {
    void *(*function)(void *);
    void *argument;
    struct heritage heritage;
    bool sampled;
};

static create_function *real_create(void)
{
    static void *_Atomic symbol;
    void *address = symbol;
    if (!address)
        symbol = address = dlsym(RTLD_NEXT, "pthread_create");
    create_function *create;
    memcpy(&create, &address, sizeof create);
    return create;
}

static void *start_thread(void *context)
{
    struct start start = *(struct start *)context;
    free(context);
    thread_inherit(start.heritage);
    if (start.sampled)
        sampler_watch_this_thread();
    return start.function(start.argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument)
{
    int saved_errno = errno;
    create_function *create = real_create();
    struct heritage heritage = thread_heritage();
    bool sampled = sampler_is_on();
    struct start *start =
        heritage.path || heritage.paused || sampled ? malloc(sizeof *start) : NULL;
    errno = saved_errno;
    if (!start)
        return create(thread, attributes, function, argument);
    *start = (struct start){function, argument, heritage, sampled};
    int error = create(thread, attributes, start_thread, start);
    if (error)
        free(start);
    return error;
}
