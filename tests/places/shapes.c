/* The ways in which code can lie between two calls. Each call that a test looks for has a mark. */
#include "tests/places/solver.h"

#include <mpi.h>
#include <unistd.h>

#define WORK(units) usleep((units)*10000)
#define CALL() MPI_Barrier(MPI_COMM_WORLD)

static void straight(void)
{
    CALL(); /* straight from */
    WORK(2);
    CALL(); /* straight to */
}

static void halo(void)
{
    CALL(); /* halo first */
    CALL(); /* halo last */
}

static void alone(void)
{
    CALL(); /* alone */
}

static inline __attribute__((always_inline)) void inlined(void)
{
    CALL(); /* inlined from */
    WORK(2);
    CALL(); /* inlined to */
}

static void leaves(void)
{
    CALL(); /* leaves */
}

static void enters(void)
{
    WORK(2);
    CALL(); /* enters */
}

/* The rare way in has most of the time. */
static void branches(int step)
{
    CALL(); /* often */
    if (step == 50) {
        CALL(); /* seldom */
        WORK(30);
    }
    CALL(); /* joins */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv); /* init */
    WORK(2);
    CALL(); /* first */
    straight();
    for (int step = 0; step < 10; step++) {
        WORK(step ? 1 : 0);
        halo(); /* calls halo */
    }
    for (int step = 0; step < 10; step++) {
        WORK(step ? 1 : 0);
        alone(); /* calls alone */
    }
    inlined();
    leaves();     /* calls leaves */
    enters();     /* calls enters */
    solver_run(); /* calls the library */
    for (int step = 0; step < 100; step++)
        branches(step);
    CALL(); /* last */
    WORK(2);
    return MPI_Finalize();
}
