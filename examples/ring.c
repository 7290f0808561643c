/* Each rank passes a block to the next one, round a ring. That works for small blocks, and hangs
 * for large ones: see docs/job-hangs.md. */
#include <mpi.h>
#include <stdio.h>

enum { LARGEST = 1 << 20 };

static char out[LARGEST], in[LARGEST];

__attribute__((noinline)) static void shift(int bytes, int left, int right)
{
    MPI_Status status;
    MPI_Send(out, bytes, MPI_CHAR, right, 0, MPI_COMM_WORLD);
    MPI_Recv(in, bytes, MPI_CHAR, left, 0, MPI_COMM_WORLD, &status);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
    shift(8, left, right);
    shift(LARGEST, left, right);
    if (rank == 0)
        puts("All blocks have arrived");
    MPI_Finalize();
    return 0;
}
