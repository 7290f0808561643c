#include "libpmpi/job/offer.h"

#include "core/live/modules.h"
#include "libpmpi/interpose/lookup.h"

#include <stdlib.h>
#include <string.h>

/* A shell defines these functions itself, and they do not work before its main. */
#define OF_LIBC(name) ((__typeof__(name) *)next_or(#name, (any_function *)(name)))

static any_function *next_or(const char *name, any_function *first)
{
    any_function *next = lookup_function(AFTER_PROFILER, name);
    return next ? next : first;
}

static bool names_profiler(const char *value)
{
    return value && modules_name_is_profiler(basename(value));
}

const char *offer_other_tool(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && !names_profiler(value) ? value : NULL;
}

bool offer_make(const char *variable, const char *library)
{
    return !offer_other_tool(variable) && OF_LIBC(setenv)(variable, library, true) == 0;
}

void offer_withdraw(const char *variable)
{
    if (names_profiler(getenv(variable)))
        OF_LIBC(unsetenv)(variable);
}
