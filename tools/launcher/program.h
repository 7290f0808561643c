/* What a program's file tells before it starts. */
#pragma once

#include <stdbool.h>

struct program {
    bool is_static;       /* it has no dynamic linker, so nothing can be preloaded */
    bool uses_asan;       /* it needs AddressSanitizer's shared runtime */
    const char *mpi;      /* "Open MPI" or "MPICH"; null if it needs none that is known */
    char mpi_library[64]; /* the library that tells so */
};

/* Examines the file that execvp would run for `name`, and the libraries that it needs, directly or
 * not. A script, or a file that is missing or damaged, tells nothing. */
struct program program_examine(const char *name);
