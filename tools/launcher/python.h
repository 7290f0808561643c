#pragma once

#include "tools/launcher/mpis.h"

/* The MPI that mpi4py is linked to, if `command` is a Python or a script that names one. This
 * starts that Python, but imports no mpi4py. Null if there is none, or one for each of several
 * MPIs. */
const struct mpi *python_mpi(char *command);
