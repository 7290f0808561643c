/* What a program built with -finstrument-functions calls. The C library's versions do nothing. */
#include "core/compiler.h"
#include "core/event/function.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler's names
EXPORT void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)caller;
    function_enter(function);
}

EXPORT void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)caller;
    function_exit(function);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
