/* Heat spreads along a rod that the ranks share. Where the rod is hot it also radiates, which costs
 * more to compute. Most of the hot end belongs to rank 0, so the others wait for it: the profile's
 * summary should blame the region "radiate" on that rank.
 *
 * Usage: mpirun -n 2 ./heat [STEPS] */
#include <math.h>
#include <mpi.h>
#include <pmpiprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 1000000, HOT_CELLS = 1350000, STEPS_PER_CHECK = 10 };
static const double HOT = 900, GLOWING = 800, COLD = 300;

/* This rank's cells, between one cell of each neighbour. */
static double rod[1 + CELLS + 1], next[1 + CELLS + 1];

static void exchange_ends(int left, int right)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    pmpiprof_region_begin("exchange");
    MPI_Irecv(&rod[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&rod[CELLS + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&rod[1], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&rod[CELLS], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
    pmpiprof_region_end("exchange");
}

static void conduct(void)
{
    pmpiprof_region_begin("conduct");
    for (int i = 1; i <= CELLS; i++)
        next[i] = rod[i] + 0.25 * (rod[i - 1] - 2 * rod[i] + rod[i + 1]);
    memcpy(&rod[1], &next[1], CELLS * sizeof rod[0]);
    pmpiprof_region_end("conduct");
}

static void radiate(void)
{
    pmpiprof_region_begin("radiate");
    for (int i = 1; i <= CELLS; i++)
        if (rod[i] > GLOWING)
            rod[i] -= 1e-4 * pow(rod[i] / COLD, 4);
    pmpiprof_region_end("radiate");
}

static double mean_temperature(int ranks)
{
    double sum = 0;
    for (int i = 1; i <= CELLS; i++)
        sum += rod[i];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum / CELLS / ranks;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 20;
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i <= CELLS + 1; i++)
        rod[i] = (long)rank * CELLS + i <= HOT_CELLS ? HOT : COLD;

    double mean = 0;
    for (long step = 1; step <= steps; step++) {
        pmpiprof_region_begin("step");
        exchange_ends(rank > 0 ? rank - 1 : MPI_PROC_NULL,
                      rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL);
        conduct();
        radiate();
        if (step % STEPS_PER_CHECK == 0 || step == steps)
            mean = mean_temperature(ranks);
        pmpiprof_region_end("step");
    }
    if (rank == 0)
        printf("After %ld steps the rod's mean temperature is %.2f K\n", steps, mean);
    MPI_Finalize();
    return 0;
}
