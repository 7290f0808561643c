/* The builds of the library that are installed with this launcher: at most one for each MPI. */
#pragma once

#include "core/build_note.h"
#include "core/status.h"
#include "tools/launcher/mpis.h"

#include <limits.h>

struct build {
    char path[PATH_MAX]; /* its folder is a real path */
};

/* The one with the plain name, libpmpiprof.so. Every install has it. */
enum status builds_default(struct build *build);

/* False if there is none for this MPI. */
bool builds_find(const struct mpi *mpi, struct build *build);

bool builds_are_several(void);

/* Such as "MPICH 4.0.2 and Open MPI 4.1.4", the default first. It lasts until the next call. */
const char *builds_describe(void);
