/* Spends its time in the profiler's markers. */
#include "tests/sampling/spin.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (double end = cpu_seconds() + 0.3; cpu_seconds() < end;)
        for (int i = 0; i < 2000; i++)
            visit("tiny");
    return MPI_Finalize();
}
