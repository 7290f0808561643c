/* Stands for a library. The tests strip it, so only its exported functions have names. */
#include "tests/places/solver.h"

#include <mpi.h>
#include <unistd.h>

static void reduce(void)
{
    double sum = 0;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void solver_norm(void)
{
    reduce();
}

void solver_exchange(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

void solver_run(void)
{
    solver_exchange();
    usleep(20000);
    solver_norm();
}
