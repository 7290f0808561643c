/* Tells MPI's libraries from others, in a running process and in a profile alike. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>
#include <string.h>

/* By the name of the file, without its folder. Safe in a signal handler. */
static inline bool library_is_mpi(const char *name)
{
    static const char *const prefixes[] = {"libmpi.",    "libmpi_",   "libmpich",
                                           "libmpifort", "libmpicxx", "mca_",
                                           "libmca_",    "libopen-",  "libromio"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}
