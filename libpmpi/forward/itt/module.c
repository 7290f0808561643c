#include "libpmpi/forward/itt/module.h"

#include "core/compiler.h"
#include "core/hash.h"

#include <ittnotify.h>
#include <string.h>

enum { KEPT_HANDLES = 1 << 12 };

static __itt_domain *domain;

static bool attach(void)
{
    /* This loads the collector, which making a domain does not. */
    if (__itt_get_collection_state() != __itt_collection_init_successful)
        return false;
    domain = __itt_domain_create("pmpiprof");
    return domain && __itt_task_begin_ptr && __itt_task_end_ptr;
}

/* Making a handle takes a lock, and searches all the others. */
static __itt_string_handle *handle_of(const char *name)
{
    static __itt_string_handle *_Atomic kept[KEPT_HANDLES];
    size_t place = hash_add(0, (uintptr_t)name) % KEPT_HANDLES;
    __itt_string_handle *handle = kept[place];
    if (!handle || !handle->strA || strcmp(handle->strA, name) != 0)
        kept[place] = handle = __itt_string_handle_create(name);
    return handle;
}

static void push(const char *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, handle_of(name));
}

static void pop(void)
{
    __itt_task_end(domain);
}

static uint64_t start(const char *name)
{
    static _Atomic uint64_t latest;
    uint64_t number = ++latest;
    __itt_id id = __itt_id_make(domain, number);
    __itt_id_create(domain, id);
    __itt_task_begin_overlapped(domain, id, __itt_null, handle_of(name));
    return number;
}

static void stop(uint64_t number)
{
    __itt_id id = __itt_id_make(domain, number);
    __itt_task_end_overlapped(domain, id);
    __itt_id_destroy(domain, id);
}

EXPORT const struct itt_module pmpiprof_itt_module = {attach, push, pop, start, stop};
