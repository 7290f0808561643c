/* The binary interfaces of MPI that a build can be for, and the signs of each. */
#pragma once

#include <stdbool.h>

struct mpi {
    const char *tag; /* as in cmake/ChooseMpi.cmake */
    const char *name;
};

enum { MPI_OPEN, MPI_MPICH, MPI_STANDARD_ABI, MPI_UNKNOWN, MPI_COUNT };

extern const struct mpi mpis[MPI_COUNT];

/* Each is null if there is no such sign. `name` is a library's, without its folder. */
const struct mpi *mpi_of_library(const char *name);

/* By the variables of the mpirun that started this process. A batch system's tell nothing. */
const struct mpi *mpi_of_mpirun(void);

/* By its tag or name, as a user types it. */
const struct mpi *mpi_named(const char *text);
