#include "libpmpi/calls/scope.h"

#include "libpmpi/binding/route.h"
#include "libpmpi/binding/tools.h"

static unsigned classes_of(unsigned row)
{
    return interposed[row].classes;
}

struct call scope_begin_slowly(unsigned row, const char *name, struct caller caller)
{
    static const struct wrappers wrappers = {tools_made_call, classes_of, &empty_cache};
    return route_is_served(row, caller.site) ? call_begin_slowly(row, name, caller, &wrappers)
                                             : (struct call){0};
}
