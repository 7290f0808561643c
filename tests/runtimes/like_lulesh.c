/* Reports a final energy as LULESH does. With "fickle", the profiler changes it. */
#include "tests/recorder/scenario.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double energy = strcmp(argv[1], "fickle") == 0 && getenv("PMPIPROF_OUTPUT") ? 2 : 1;
    for (int step = 0; step < 5; step++)
        MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (strcmp(argv[1], "-q") != 0)
        printf("   Final Origin Energy =  %e\n", energy);
    return MPI_Finalize();
}
