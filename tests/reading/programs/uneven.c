/* Rank r enters "step" r + 1 times, and sends 100 (r + 1) bytes to the next rank. */
#include <mpi.h>
#include <pmpiprof.h>

int main(int argc, char **argv)
{
    static char out[1000], in[1000];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i <= rank; i++) {
        pmpiprof_region_begin("step");
        if (i == 2) {
            pmpiprof_region_begin("refine");
            pmpiprof_region_end("refine");
        }
        pmpiprof_region_end("step");
    }
    MPI_Sendrecv(out, 100 * (rank + 1), MPI_CHAR, (rank + 1) % size, 0, in, sizeof in, MPI_CHAR,
                 MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
