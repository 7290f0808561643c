/* AddressSanitizer stops a program unless its runtime is the first library, for fear that an
 * earlier one has taken malloc. The profiler takes no such function. */
#include "core/compiler.h"

/* A program's own definition of this, and ASAN_OPTIONS, both come before it. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizer's name
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
