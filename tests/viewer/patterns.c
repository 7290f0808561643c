/* Usage: patterns NAME FAULT. With FAULT 0 it is the healthy twin. Work is sleep, in units of
 * 5 ms, so that few cores can hold many ranks. */
#include "tests/plan.h"

#include <mpi.h>
#include <string.h>

#define APART __attribute__((noinline))

enum { STEPS = 12, LARGE = 1 << 18 };

static int rank, size, fault;
static char outgoing[LARGE], incoming[LARGE];

static void work(int units)
{
    plan_work(units * 5L);
}

static void send_to(int peer, int bytes)
{
    MPI_Send(outgoing, bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD);
}

static void receive_from(int peer, int bytes)
{
    MPI_Recv(incoming, bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The ends of the row skip a call, so their work comes before another site. */
static void exchange_halos(void)
{
    MPI_Request requests[4];
    int count = 0;
    if (rank > 0)
        MPI_Irecv(incoming, 8, MPI_CHAR, rank - 1, 0, MPI_COMM_WORLD, &requests[count++]);
    if (rank < size - 1)
        MPI_Irecv(incoming + 8, 8, MPI_CHAR, rank + 1, 0, MPI_COMM_WORLD, &requests[count++]);
    if (rank > 0)
        MPI_Isend(outgoing, 8, MPI_CHAR, rank - 1, 0, MPI_COMM_WORLD, &requests[count++]);
    if (rank < size - 1)
        MPI_Isend(outgoing, 8, MPI_CHAR, rank + 1, 0, MPI_COMM_WORLD, &requests[count++]);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE); /* NOLINT(*.MPI-Checker): they are counted */
}

static void halo(int step)
{
    (void)step;
    work(fault && rank == 0 ? 12 : 4);
    exchange_halos();
}

static void moving_halo(int step)
{
    work(fault && rank == step % size ? 12 : 4);
    exchange_halos();
}

static void swap_in_pairs(void)
{
    if (rank % 2 == 0) {
        MPI_Send(outgoing, LARGE, MPI_CHAR, rank + 1, 0, MPI_COMM_WORLD);
        MPI_Recv(incoming, LARGE, MPI_CHAR, rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(incoming, LARGE, MPI_CHAR, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(outgoing, LARGE, MPI_CHAR, rank - 1, 0, MPI_COMM_WORLD);
    }
}

static void pairs(int step)
{
    (void)step;
    work(fault && rank == 1 ? 12 : 4);
    swap_in_pairs();
}

static void moving_pairs(int step)
{
    work(fault && rank % 2 == step % 2 ? 12 : 4);
    swap_in_pairs();
}

/* A sweep over a grid of two columns. Its twin passes on what the step before it gave. */
static void wavefront(int step)
{
    (void)step;
    work(fault ? 0 : 4);
    if (rank >= 2)
        receive_from(rank - 2, 8);
    if (rank % 2)
        receive_from(rank - 1, 8);
    work(fault ? 4 : 0);
    if (rank + 2 < size)
        send_to(rank + 2, 8);
    if (rank % 2 == 0)
        send_to(rank + 1, 8);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void managed(int units)
{
    for (int worker = 1; rank == 0 && worker < size; worker++)
        send_to(worker, 8);
    for (int worker = 1; rank == 0 && worker < size; worker++)
        receive_from(MPI_ANY_SOURCE, 8);
    if (rank == 0)
        return;
    receive_from(0, 8);
    work(units);
    send_to(0, 8);
}

static void manager(int step)
{
    (void)step;
    managed(fault && rank == 2 ? 12 : 4);
}

static void moving_manager(int step)
{
    managed(fault && rank == 1 + step % (size - 1) ? 12 : 4);
}

/* Only the root waits in the call. The others wait for MPI_Finalize. */
static void reduce(int step)
{
    work(fault && rank == 2 ? 12 : 4);
    MPI_Reduce(&step, incoming, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}

static void input(int step)
{
    work(fault ? 8 * (rank == 0) : 2);
    MPI_Bcast(&step, 1, MPI_INT, 0, MPI_COMM_WORLD);
    work(2);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void polls(int step)
{
    MPI_Request request;
    MPI_Irecv(incoming, 8, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, &request);
    work(fault && rank == 1 ? 12 : 4);
    send_to(rank ^ 1, 8);
    for (step = 0; !step;)
        MPI_Test(&request, &step, MPI_STATUS_IGNORE);
} /* NOLINT(*.MPI-Checker): the test completes it */

static void late_receiver(int step)
{
    (void)step;
    work(fault && rank == 0 ? 4 : 0);
    (rank == 0 ? receive_from : send_to)(rank ^ 1, LARGE);
    work(fault && rank == 0 ? 0 : 4);
    MPI_Barrier(MPI_COMM_WORLD);
}

static APART void mesh(void)
{
    work(fault ? 12 : 4);
    for (int peer = 1; peer < size; peer++)
        MPI_Sendrecv(outgoing, 8, MPI_CHAR, peer, 0, incoming, 8, MPI_CHAR, peer, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
}

static APART void particles(void)
{
    work(4);
    MPI_Sendrecv(outgoing, 8, MPI_CHAR, 0, 0, incoming, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void coupled(int step)
{
    (void)step;
    (rank == 0 ? mesh : particles)();
}

int main(int argc, char **argv)
{
#define PATTERN(name) \
    {                 \
#name, name   \
    }
    static const struct {
        const char *name;
        void (*step)(int step);
    } patterns[] = {PATTERN(halo),           PATTERN(moving_halo),   PATTERN(pairs),
                    PATTERN(moving_pairs),   PATTERN(wavefront),     PATTERN(manager),
                    PATTERN(moving_manager), PATTERN(reduce),        PATTERN(input),
                    PATTERN(polls),          PATTERN(late_receiver), PATTERN(coupled)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    fault = strcmp(argv[2], "0") != 0;
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        for (int step = 0; strcmp(argv[1], patterns[i].name) == 0 && step < STEPS; step++)
            patterns[i].step(step);
    return MPI_Finalize();
}
