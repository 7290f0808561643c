/* Between two ranks, with and without the wrappers: the nanoseconds of half a ping-pong, and those
 * per message in a stream. */
#include "tests/benchmarks/programs/measure.h"

enum { ROUNDS = 40, WINDOW = 64 };

struct calls {
    int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    int (*receive)(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *);
    int (*start_send)(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
    int (*start_receive)(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
    int (*wait_all)(int, MPI_Request[], MPI_Status *);
};

static double data[WINDOW];

static void pass(const struct calls *calls, int from, int rank)
{
    if (rank == from)
        calls->send(data, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
    else
        calls->receive(data, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void stream(const struct calls *calls, int rank)
{
    MPI_Request requests[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        if (rank == 0)
            calls->start_send(&data[i], 1, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, &requests[i]);
        else
            calls->start_receive(&data[i], 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD, &requests[i]);
    }
    calls->wait_all(WINDOW, requests, MPI_STATUSES_IGNORE);
    pass(calls, 1, rank);
}

int main(int argc, char **argv)
{
    const struct calls calls[2] = {{PMPI_Send, PMPI_Recv, PMPI_Isend, PMPI_Irecv, PMPI_Waitall},
                                   {MPI_Send, MPI_Recv, MPI_Isend, MPI_Irecv, MPI_Waitall}};
    double latency[2] = {0}, window[2] = {0};
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        ROUND(&latency[round % 2], 4000, pass(&calls[round % 2], turn % 2, rank));
        ROUND(&window[round % 2], 100, stream(&calls[round % 2], rank));
    }
    if (rank == 0)
        printf("bare_latency=%.1f latency=%.1f bare_message=%.1f message=%.1f\n", latency[0],
               latency[1], window[0] / WINDOW, window[1] / WINDOW);
    return MPI_Finalize();
}
