/* Adds to a counter for each argument NAME=AMOUNT, inside one region. */
#include <mpi.h>
#include <pmpiprof.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    pmpiprof_region_begin("main");
    for (int i = 1; i < argc; i++) {
        char *sign = strchr(argv[i], '=');
        *sign = 0;
        pmpiprof_counter_add(argv[i], strtoll(sign + 1, NULL, 10));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    pmpiprof_region_end("main");
    return MPI_Finalize();
}
