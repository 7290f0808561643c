/* Patched functions start OpenMP regions, and run in them. */
#include "tests/patching/patched.h"

PATCHED void f_leaf(void)
{
    sink = 0;
}

/* With nothing to share, the region starts by a tail call. */
PATCHED void f_team(void)
{
#pragma omp parallel num_threads(3)
    for (int i = 0; i < 100; i++)
        f_leaf();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 5; i++)
        f_team();
    return MPI_Finalize();
}
