/* The job whose raw data is stored beside this file. The first release wrote that data, on x86-64
 * with Open MPI 4.1, and it is never made again: it stands for what is on disk when a site
 * upgrades.
 *
 *   mpicc -O1 -g ring.c -lpmpiprof -o ring
 *   mpirun -n 3 pmpiprof --trace --output spooled ./ring    (in an install without h5-report)
 *   mpirun -n 3 pmpiprof --output died ./ring die           (host/ has the live files) */
#include <mpi.h>
#include <pmpiprof.h>

#include <signal.h>
#include <unistd.h>

static void step(int rank)
{
    char out[300] = "", in[300];
    pmpiprof_region_begin("step");
    MPI_Sendrecv(out, 100 * (rank + 1), MPI_CHAR, (rank + 1) % 3, 0, in, sizeof in, MPI_CHAR,
                 (rank + 2) % 3, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pmpiprof_region_end("step");
}

/* Rank 0 copies its data as it aborts, rank 1 has only an earlier copy, and rank 2 has none. */
static void die(int rank)
{
    if (rank == 0) {
        sleep(1);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    signal(SIGTERM, SIG_IGN);
    MPI_Recv(NULL, 0, MPI_CHAR, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 5; i++) {
        if (argc > 1 && rank == 1 && i == 2)
            pmpiprof_flush();
        step(rank);
    }
    if (argc > 1)
        die(rank);
    MPI_Finalize();
    return 0;
}
