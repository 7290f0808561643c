/* What pinned a crowd, and how to undo that. */
#pragma once

#include "tools/analysis/crowds.h"

/* Appends full sentences, each after a space. `cpus_per_core` may be that of another host. */
void binding_advise(GString *text, const struct profile *profile, const struct crowd *crowd,
                    uint32_t cpus_per_core);

/* "Open MPI's mpirun", or null if the launcher is not known. */
const char *launcher_title(const struct profile *profile);
