#include "libpmpi/calls/scope.h"

#include "libpmpi/binding/route.h"
#include "libpmpi/binding/tools.h"

struct call scope_begin_slowly(unsigned row, const char *name, struct caller caller)
{
    return route_is_served(row, caller.site) ? call_begin_slowly(row, name, caller, tools_made_call)
                                             : (struct call){0};
}
