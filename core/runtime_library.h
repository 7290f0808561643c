/* Tells the libraries of languages from others, in a running process and in a profile alike. */
#pragma once

#include "core/prefix.h"

#include <stdbool.h>

/* Their frames lie below a statement that reads, writes or takes a sine. It goes by the
 * name of the file, without its folder. Safe in a signal handler. */
static inline bool library_is_runtime(const char *name)
{
    static const char *const prefixes[] = {
        "libc.so",   "libc-2.", "libpthread", "libstdc++", "libc++",  "libgfortran", "libflang",
        "libifcore", "libnvf.", "libm.so",    "libm-2.",   "libmvec", "libpmpiprof", NULL};
    return has_any_prefix(name, prefixes);
}
