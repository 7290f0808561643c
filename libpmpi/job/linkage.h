/* What the executable holds through a static link. */
#pragma once

#include <stdbool.h>

/* Whether it has a profiler of its own, and this copy is another. */
bool linkage_has_other_profiler(void);

/* Whether it has an MPI of its own, as far as its symbols tell: a stripped one has none. Reads the
 * file, and may change errno. */
bool linkage_has_mpi(void);
