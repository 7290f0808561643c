/* Profiles the jobs that this one spawns. MPI starts them with mpirun's variables, not this rank's,
 * so they would lack the preload and the settings. The root therefore puts the launcher in front of
 * each command. A call whose commands cannot all be found here is left as it is, to fail or succeed
 * as it would have. */
#pragma once

#include "reduce/pmpi.h"

/* The C wrappers call these in place of `next`. */
int spawn_one(__typeof__(MPI_Comm_spawn) *next, const char *command, char *arguments[], int ranks,
              MPI_Info info, int root, MPI_Comm comm, MPI_Comm *children, int errors[]);
int spawn_several(__typeof__(MPI_Comm_spawn_multiple) *next, int count, char *commands[],
                  char **arguments[], const int ranks[], const MPI_Info infos[], int root,
                  MPI_Comm comm, MPI_Comm *children, int errors[]);
