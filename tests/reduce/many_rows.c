/* Rank n visits the regions `r0`, `r1` and so on: REGIONS of them, and 37 more for each rank before
 * it. Region k gets 1 + (n + k) % 3 visits. Odd ranks add n to a counter, and each rank sends n + 1
 * bytes to the next.
 *
 * Arguments: REGIONS [RANK BYTES]. That rank can write no file of more than BYTES in MPI_Finalize.
 * Rank 0 first changes the settings in the variable RANK_0_SETS. */
#include <mpi.h>
#include <pmpiprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long region = 0; region < strtol(argv[1], NULL, 10) + 37L * rank; region++) {
        char name[32];
        snprintf(name, sizeof name, "r%ld", region);
        for (long visit = 0; visit <= (rank + region) % 3; visit++) {
            pmpiprof_region_begin(name);
            pmpiprof_region_end(name);
        }
    }
    if (rank % 2)
        pmpiprof_counter_add("items", rank);
    static char out[4096], in[4096];
    MPI_Sendrecv(out, rank + 1, MPI_CHAR, (rank + 1) % size, 0, in, sizeof in, MPI_CHAR,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc == 4 && rank == strtol(argv[2], NULL, 10)) {
        rlim_t bytes = strtoul(argv[3], NULL, 10);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
    }
    const char *settings = getenv("RANK_0_SETS");
    if (settings && rank == 0 && pmpiprof_configure(settings) != 0)
        abort();
    MPI_Finalize();
    return 0;
}
