/* Usage: grows PATTERN. The last rank takes memory in that pattern. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 40, MIB = 1 << 20 };

static char *volatile kept;

static void take(size_t size)
{
    kept = memset(malloc(size), 1, size);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *pattern = rank == size - 1 ? argv[1] : "";
    if (strcmp(pattern, "spike") == 0) {
        take(100 * MIB);
        free(kept);
    }
    for (int step = 0; step < STEPS; step++) {
        if (strcmp(pattern, "leak") == 0 || strcmp(pattern, "dies") == 0)
            take(2 * MIB);
        for (int i = 0; strcmp(pattern, "calls") == 0 && i < 25000; i++)
            MPI_Barrier(MPI_COMM_SELF);
        usleep(16000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (strcmp(pattern, "dies") == 0)
        raise(SIGKILL);
    return MPI_Finalize();
}
