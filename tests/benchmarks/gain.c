/* Two ranks share out a fixed amount of arithmetic. argv[1] is rank 1's part, in percent. Prints
 * the seconds between MPI_Init and MPI_Finalize. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 50, TERMS_PER_PERCENT = 200000 };

static __attribute__((noinline)) double sum_terms(long count)
{
    double sum = 1;
    for (long i = 0; i < count; i++)
        sum += 1 / sum;
    return sum;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long percent = strtol(argv[1], NULL, 10);
    double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++) {
        double sum = sum_terms(TERMS_PER_PERCENT * (rank == 1 ? percent : 100 - percent) + step);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%f\n", MPI_Wtime() - start);
    return MPI_Finalize();
}
