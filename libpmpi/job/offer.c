#include "libpmpi/job/offer.h"

#include "core/live/modules.h"

#include <stdlib.h>
#include <string.h>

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
    return !offer_other_tool(variable) && setenv(variable, library, true) == 0;
}

void offer_withdraw(const char *variable)
{
    if (names_profiler(getenv(variable)))
        unsetenv(variable);
}
