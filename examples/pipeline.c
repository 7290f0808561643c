/* Three ranks with a fault that totals cannot show: see docs/waiting.md. Rank 2 has the most work,
 * but it is rank 0 that holds up the others. The ranks sleep, so they need no cores of their own.
 */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { RANKS = 3, STEPS = 20 };

static void work(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

__attribute__((noinline)) static void read_frame(double *frame)
{
    work(40);
    MPI_Send(frame, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    *frame += 1;
}

__attribute__((noinline)) static void filter_frame(double *frame)
{
    MPI_Recv(frame, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    work(10);
    MPI_Send(frame, 1, MPI_DOUBLE, 2, 0, MPI_COMM_WORLD);
    *frame += 1;
}

__attribute__((noinline)) static void draw_frame(double *frame)
{
    work(40); /* the background, which needs nothing from the others */
    MPI_Recv(frame, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    work(10);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != RANKS && rank == 0)
        fprintf(stderr, "pipeline: it needs %d ranks\n", RANKS);
    for (int step = 0; size == RANKS && step < STEPS; step++) {
        double frame = step;
        if (rank == 0)
            read_frame(&frame);
        else if (rank == 1)
            filter_frame(&frame);
        else
            draw_frame(&frame);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return size != RANKS;
}
