/* One function is inlined once, and another twice. */
#include <mpi.h>

__attribute__((always_inline)) static inline void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* twice */
}

__attribute__((always_inline)) static inline void share(int *value)
{
    MPI_Bcast(value, 1, MPI_INT, 0, MPI_COMM_WORLD); /* once */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    meet(); /* first */
    share(&argc);
    meet(); /* second */
    return MPI_Finalize();
}
