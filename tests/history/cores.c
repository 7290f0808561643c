/* Usage: cores PATTERN. All ranks are on one core. One that sleeps stands for a rank that works on
 * a core of its own. */
#include "tests/cpu_time.h"
#include "tests/pin.h"
#include "tests/plan.h"

#include <mpi.h>
#include <string.h>
#include <time.h>

static int rank, size;

static void compute(int steps, double seconds)
{
    for (int step = 0; step < steps; step++) {
        for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
            ;
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void poll_for(MPI_Request *request)
{
    for (int done = 0; !done;)
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
}

/* The others wait for the one that works. */
static void take_turns(int workers, int polls)
{
    for (int step = 0; step < 3; step++) {
        if (rank == step % workers)
            plan_work(300);
        MPI_Request request;
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        if (polls)
            poll_for(&request);
        else
            MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    share_a_core();
    if (strcmp(argv[1], "long_steps") == 0)
        compute(10, 0.02);
    else if (strcmp(argv[1], "short_steps") == 0)
        compute(100, 0.0005);
    else
        take_turns(strcmp(argv[1], "turns") == 0 ? size : 1, strcmp(argv[1], "polling") == 0);
    return MPI_Finalize();
}
