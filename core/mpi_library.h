/* Tells MPI's libraries from others, in a running process and in a profile alike. */
#pragma once

#include "core/prefix.h"

#include <stdbool.h>

/* By the name of the file, without its folder. Safe in a signal handler. */
static inline bool library_is_mpi(const char *name)
{
    static const char *const prefixes[] = {"libmpi.",   "libmpi_", "libmpich", "libmpifort",
                                           "libmpicxx", "mca_",    "libmca_",  "libopen-",
                                           "libromio",  NULL};
    return has_any_prefix(name, prefixes);
}
