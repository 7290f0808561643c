/* patterns NAME: steps that all have the same work, which ranks share in the way that is named.
 * Work is sleep, so that it takes as long on a loaded machine; but "busy" computes. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 12, STEP_WORK = 120, LARGE = 64 << 20 }; /* the work is in ms, over all ranks */

static int rank, size;
static const char *pattern;

static int is(const char *name)
{
    return strcmp(pattern, name) == 0;
}

static void work(int milliseconds)
{
    if (!is("busy")) {
        usleep((useconds_t)milliseconds * 1000);
        return;
    }
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 4000); clock() < end;)
        ;
}

static int own_work(int step)
{
    if (is("uneven") || is("polling"))
        return rank == size - 1 ? STEP_WORK : 0;
    if (is("moving"))
        return rank == step % size ? STEP_WORK : 0;
    return STEP_WORK / size;
}

/* One rank has no neighbour, and so makes none of these calls. */
static void exchange(char *buffer, int bytes)
{
    MPI_Request request;
    int done = 0;
    if (size == 1)
        return;
    MPI_Irecv(buffer, bytes, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request); /* halo */
    MPI_Send(buffer + bytes, bytes, MPI_CHAR, (rank + 1) % size, 0, MPI_COMM_WORLD); /* send */
    while (is("polling") && !done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void step(int number, char *buffer)
{
    int token = 0;
    work(own_work(number));
    exchange(buffer, is("large") ? LARGE : 8);
    MPI_Allreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void pipeline_step(void)
{
    int token = 0;
    if (rank > 0)
        MPI_Recv(&token, 1, MPI_INT, rank - 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    work(STEP_WORK / size);
    int next = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    MPI_Send(&token, 1, MPI_INT, next, 1, MPI_COMM_WORLD); /* stage */
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pattern = argv[1];
    char *buffer = calloc(2, LARGE);
    for (int number = 0; number < STEPS; number++) {
        if (is("pipeline"))
            pipeline_step();
        else
            step(number, buffer);
        /* A smaller part that is always even, and must never be blamed. */
        work(STEP_WORK / 6 / size);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (is("tail") && rank == 0)
        work(STEPS * STEP_WORK / 2);
    free(buffer);
    return MPI_Finalize();
}
