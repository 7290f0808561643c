#include "libpmpi/calls/scope.h"

#include "libpmpi/binding/route.h"
#include "libpmpi/binding/tools.h"

struct call scope_begin_slowly(struct callee callee, struct caller caller)
{
    return route_is_served(callee.number, caller.site)
               ? call_begin_slowly(callee, caller, tools_made_call)
               : (struct call){0};
}
