/* Nanoseconds of a poll that completes none of 1,000 receives, with and without the wrappers. */
#include "tests/benchmarks/programs/measure.h"

enum { ROUNDS = 40, TURNS = 100, COUNT = 1000 };

static MPI_Request requests[COUNT];
static int in[COUNT], indices[COUNT], found, flag;

#define ALL(PREFIX) PREFIX##_Testall(COUNT, requests, &flag, MPI_STATUSES_IGNORE)
#define ANY(PREFIX) PREFIX##_Testany(COUNT, requests, &found, &flag, MPI_STATUS_IGNORE)
#define SOME(PREFIX) PREFIX##_Testsome(COUNT, requests, &found, indices, MPI_STATUSES_IGNORE)

static void measure(void)
{
    double all[2] = {0}, any[2] = {0}, some[2] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        ROUND(&all[0], TURNS, ALL(PMPI));
        ROUND(&all[1], TURNS, ALL(MPI));
        ROUND(&any[0], TURNS, ANY(PMPI));
        ROUND(&any[1], TURNS, ANY(MPI));
        ROUND(&some[0], TURNS, SOME(PMPI));
        ROUND(&some[1], TURNS, SOME(MPI));
    }
    printf("bare_all=%.1f all=%.1f bare_any=%.1f any=%.1f bare_some=%.1f some=%.1f total=%.1f\n",
           all[0], all[1], any[0], any[1], some[0], some[1], all[1] + any[1] + some[1]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < COUNT; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[i]);
    measure();
    for (int i = 0; i < COUNT; i++)
        MPI_Send(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    return MPI_Finalize();
}
