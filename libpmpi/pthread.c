/* Wraps pthread_create, so that a new thread continues the path that its creator was on, is
 * sampled, and has its CPUs noted. */
#include "core/event/threads.h"
#include "core/record/placement.h"
#include "core/sample/sampler.h"
#include "core/sample/watcher.h"
#include "libpmpi/interpose/table.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct start {
    void *(*function)(void *);
    void *argument;
    struct heritage heritage;
    bool sampled, placed;
};

/* These are used again and never freed. A new thread that called free() would get an arena of
 * glibc's, which takes 64 MiB of the program's addresses. */
static struct parcel {
    struct parcel *next;
    atomic_bool is_taken;
    struct start start;
} * _Atomic parcels;

static struct parcel *take_parcel(void)
{
    for (struct parcel *parcel = parcels; parcel; parcel = parcel->next)
        if (!parcel->is_taken && !atomic_exchange(&parcel->is_taken, true))
            return parcel;
    struct parcel *parcel = malloc(sizeof *parcel);
    if (!parcel)
        return NULL;
    *parcel = (struct parcel){.is_taken = true};
    while (!atomic_compare_exchange_weak(&parcels, &parcel->next, parcel))
        continue;
    return parcel;
}

static void *start_thread(void *context)
{
    struct parcel *parcel = context;
    struct start start = parcel->start;
    parcel->is_taken = false;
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
    struct parcel *parcel =
        heritage.path || heritage.paused || sampled || placed ? take_parcel() : NULL;
    errno = saved_errno;
    if (parcel)
        parcel->start = (struct start){function, argument, heritage, sampled, placed};
    int error = parcel ? create(thread, attributes, start_thread, parcel)
                       : create(thread, attributes, function, argument);
    sampler_after_new_thread();
    if (error && parcel)
        parcel->is_taken = false;
    return error;
}
