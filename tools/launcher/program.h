/* What a program's file tells before it starts. */
#pragma once

#include "tools/launcher/mpis.h"

#include <limits.h>
#include <stdbool.h>

struct program {
    bool is_static;        /* it has no dynamic linker, so nothing can be preloaded */
    bool uses_asan;        /* it needs AddressSanitizer's shared runtime */
    bool has_profiler;     /* it holds libpmpiprof.a */
    const struct mpi *mpi; /* null if it needs none that is known */
    char mpi_library[64];  /* the library that tells so */
};

/* Examines the file that execvp would run for `name`, and the libraries that it needs, directly or
 * not. A script, or a file that is missing or damaged, tells nothing. */
struct program program_examine(const char *name);

/* The MPI that this program itself names as a library, or null. Any word may be given. */
const struct mpi *program_named_mpi(const char *name);

/* The real path of the file that execvp would run. False if there is none. */
bool program_find(const char *name, char resolved[PATH_MAX]);

/* Calls `visit` with the path of each library that the dynamic linker `interpreter` would load for
 * a file, or with the name of one that it cannot find. */
void program_each_library(char *interpreter, char *path,
                          void (*visit)(const char *library, void *context), void *context);
