/* What MPI_Init and MPI_Finalize take on rank 0, with as many paths as the argument says. */
#include "tests/benchmarks/programs/measure.h"

#include <sys/resource.h>

enum { GROUP = 100 };

static void visit_group(long group)
{
    char outer[32], inner[32];
    snprintf(outer, sizeof outer, "stage %ld", group);
    REGION_BEGIN(outer);
    for (int i = 1; i < GROUP; i++) {
        snprintf(inner, sizeof inner, "step %d", i);
        REGION_BEGIN(inner);
        REGION_END(inner);
    }
    REGION_END(outer);
}

int main(int argc, char **argv)
{
    int rank;
    double start = nanoseconds();
    MPI_Init(&argc, &argv);
    double init = nanoseconds() - start;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long group = 0; argc > 1 && group < strtol(argv[1], NULL, 10) / GROUP; group++)
        visit_group(group);
    PMPI_Barrier(MPI_COMM_WORLD);

    start = nanoseconds();
    MPI_Finalize();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (rank == 0)
        printf("init=%.4f finalize=%.4f megabytes=%.1f\n", init / 1e9,
               (nanoseconds() - start) / 1e9, (double)usage.ru_maxrss * 1024 / 1e6);
    return 0;
}
