/* Collectives and messages on 4 ranks, in communicators whose order is not the world's. The first
 * argument names the scenario. */
#include <mpi.h>
#include <string.h>

static int rank;
static char out[64], in[64];

static void reversed_world(void)
{
    MPI_Comm reversed, half;
    MPI_Request requests[2];
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Bcast(in, 5, MPI_BYTE, 0, reversed);
    MPI_Ireduce(out, in, 6, MPI_BYTE, MPI_BOR, 1, reversed, &requests[0]);
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Allgather(out, 2, MPI_BYTE, in, 2, MPI_BYTE, reversed);
    MPI_Comm_split(reversed, rank % 2, 0, &half);
    MPI_Scan(out, in, 3, MPI_BYTE, MPI_BOR, half);
}

/* It is made in a pause and has no collective, and two of its ranks never use it. */
static void messages_only(void)
{
    MPI_Comm turned;
    MPI_Request request;
    MPI_Pcontrol(0);
    MPI_Comm_split(MPI_COMM_WORLD, 0, (rank + 1) % 4, &turned);
    MPI_Pcontrol(1);
    if (rank == 1) {
        MPI_Isend(out, 7, MPI_BYTE, 3, 1, turned, &request);
        MPI_Request_free(&request);
    } else if (rank == 2) {
        MPI_Recv(in, 7, MPI_BYTE, 2, 1, turned, MPI_STATUS_IGNORE);
    }
}

/* Between the world's ranks 2 and 0, and 3 and 1. Rank 0 is the root. */
static void two_sides(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 3 - rank % 2, 0, &both);
    MPI_Bcast(in, 9, MPI_BYTE, rank % 2 ? 1 : rank ? MPI_PROC_NULL : MPI_ROOT, both);
    if (rank == 0)
        MPI_Send(out, 8, MPI_BYTE, 0, 2, both);
    else if (rank == 3)
        MPI_Recv(in, 8, MPI_BYTE, MPI_ANY_SOURCE, 2, both, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "pause") == 0) {
        for (int i = 0; i < 3; i++) {
            MPI_Pcontrol(rank || i != 1);
            MPI_Barrier(MPI_COMM_WORLD);
        }
    } else if (strcmp(argv[1], "sides") == 0) {
        two_sides();
    } else {
        reversed_world();
        messages_only();
    }
    return MPI_Finalize();
}
