/* Tells the libraries of languages from others, in a running process and in a profile alike. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>
#include <string.h>

/* Their frames lie below a statement that reads, writes or takes a sine. It goes by the
 * name of the file, without its folder. Safe in a signal handler. */
static inline bool library_is_runtime(const char *name)
{
    static const char *const prefixes[] = {
        "libc.so",   "libc-2.", "libpthread", "libstdc++", "libc++",  "libgfortran", "libflang",
        "libifcore", "libnvf.", "libm.so",    "libm-2.",   "libmvec", "libpmpiprof"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}
