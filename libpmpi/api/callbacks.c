/* Callbacks form a chain that ends at the recorder. A link never changes and is never freed, so a
 * thread follows the chain without a lock, and the program may keep `previous` for ever. */
#include "libpmpi/api/callbacks.h"

#include "core/event/visits.h"
#include "core/marks/marks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

struct chain_link {
    pmpiprof_callbacks callbacks;
    bool observes;
    struct chain_link *previous; /* null for the recorder */
    struct chain_link *made_before;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct chain_link *_Atomic first;
static struct chain_link *latest_made;

static THREAD_LOCAL bool in_callback;

/* A callback has no word for a process region, so this goes along the chain beside it. */
static THREAD_LOCAL bool begins_for_process;

static int record(const char *name, enum region_event event)
{
    if (event == EVENT_PROCESS_BEGIN)
        return (int)process_region_begin(name);
    return (int)(event == EVENT_BEGIN ? region_begin_slowly(name) : region_end_slowly(name));
}

static int follow_begin(const char *name, void *context)
{
    for (const struct chain_link *link = context; link; link = link->previous) {
        if (!link->callbacks.region_begin)
            continue;
        int result = link->callbacks.region_begin(name, link->callbacks.context);
        if (!link->observes)
            return result;
    }
    return record(name, begins_for_process ? EVENT_PROCESS_BEGIN : EVENT_BEGIN);
}

/* Observers run outside the region that they observe, and nest as regions do. */
static int follow_end(const char *name, void *context)
{
    const struct chain_link *link = context;
    if (!link)
        return record(name, EVENT_END);
    int (*own)(const char *, void *) = link->callbacks.region_end;
    if (own && !link->observes)
        return own(name, link->callbacks.context);
    int result = follow_end(name, link->previous);
    if (own)
        own(name, link->callbacks.context);
    return result;
}

__attribute__((noinline)) static int follow(struct chain_link *link, const char *name,
                                            enum region_event event)
{
    int saved_errno = errno;
    in_callback = true;
    begins_for_process = event == EVENT_PROCESS_BEGIN;
    int result = event == EVENT_END ? follow_end(name, link) : follow_begin(name, link);
    in_callback = begins_for_process = false;
    errno = saved_errno;
    return result;
}

int callbacks_run(const char *name, enum region_event event)
{
    struct chain_link *link = first;
    return link && !in_callback && name && *name ? follow(link, name, event) : record(name, event);
}

static bool are_alike(const struct chain_link *a, const struct chain_link *b)
{
    return a->callbacks.region_begin == b->callbacks.region_begin &&
           a->callbacks.region_end == b->callbacks.region_end &&
           a->callbacks.context == b->callbacks.context && a->observes == b->observes &&
           a->previous == b->previous;
}

/* Adding and removing the same callbacks again takes no more memory. */
static struct chain_link *find_or_make(struct chain_link model)
{
    struct chain_link *link = latest_made;
    while (link && !are_alike(link, &model))
        link = link->made_before;
    if (!link && (link = malloc(sizeof *link))) {
        *link = model;
        link->made_before = latest_made;
        latest_made = link;
    }
    return link;
}

static int install(pmpiprof_callbacks callbacks, bool observes, pmpiprof_callbacks *previous)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    bool restores =
        !observes && callbacks.region_begin == follow_begin && callbacks.region_end == follow_end;
    struct chain_link *link =
        restores ? callbacks.context
                 : find_or_make((struct chain_link){callbacks, observes, first, NULL});
    if (previous)
        *previous = (pmpiprof_callbacks){follow_begin, follow_end, first};
    if (link || restores) {
        first = link;
        visits_set_watched(link != NULL);
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return link || restores ? PMPIPROF_SUCCESS : PMPIPROF_ERROR_LIMIT;
}

EXPORT int pmpiprof_callbacks_observe(const pmpiprof_callbacks *callbacks,
                                      pmpiprof_callbacks *previous)
{
    return callbacks ? install(*callbacks, true, previous) : PMPIPROF_ERROR_ARGUMENT;
}

EXPORT int pmpiprof_callbacks_replace(const pmpiprof_callbacks *callbacks,
                                      pmpiprof_callbacks *previous)
{
    const pmpiprof_callbacks own = {follow_begin, follow_end, NULL};
    return install(callbacks ? *callbacks : own, false, previous);
}
