/* Two ranks with the fault that argv[1] names. */
#include "tests/pin.h"

#include <mpi.h>
#include <pmpiprof.h>
#include <string.h>
#include <unistd.h>

static int rank;

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* the meeting */
}

static void imbalance(void)
{
    usleep(rank == 1 ? 1300000 : 300000);
}

static void serial(void)
{
    if (rank != 0)
        return;
    pmpiprof_region_begin("read input");
    usleep(1000000);
    pmpiprof_region_end("read input");
}

static void several(void)
{
    for (int i = 0; i < 4 && rank == 0; i++) {
        char name[] = "0: a step with a name that is long enough to make its finding wrap";
        name[0] = (char)('0' + i);
        pmpiprof_region_begin(name);
        usleep(150000);
        pmpiprof_region_end(name);
    }
}

static void repeat(int least, void (*step)(int turn))
{
    double end = MPI_Wtime() + 0.3;
    for (int turn = 0; turn < least || turn % 64 || MPI_Wtime() < end; turn++)
        step(turn);
}

static void send_one(int turn)
{
    int copy;
    MPI_Sendrecv(&turn, 1, MPI_INT, rank, 0, &copy, 1, MPI_INT, rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void poll_once(int turn)
{
    MPI_Iprobe(1 - rank, 0, MPI_COMM_WORLD, &turn, MPI_STATUS_IGNORE);
}

static void communication(void)
{
    static char outgoing[8 << 20], incoming[sizeof outgoing];
    for (double end = MPI_Wtime() + 0.3; MPI_Wtime() < end;)
        MPI_Sendrecv(outgoing, sizeof outgoing, MPI_CHAR, rank, 0, incoming, sizeof incoming,
                     MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void thread_imbalance(void)
{
#ifdef _OPENMP
#pragma omp parallel for num_threads(2)
#endif
    for (int thread = 0; thread < 2; thread++)
        usleep(thread ? 600000 : 100000);
}

static MPI_File file;

static void write_one(int turn)
{
    MPI_File_write_at(file, rank * 4096 + turn % 4096, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
}

static void file_io(void)
{
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    repeat(1000, write_one);
    MPI_File_close(&file);
}

static void do_nothing(int turn)
{
    (void)turn;
}

static void binding(void)
{
    share_a_core();
    repeat(1, do_nothing);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "imbalance") == 0)
        imbalance();
    else if (strcmp(argv[1], "serial") == 0)
        serial();
    else if (strcmp(argv[1], "several") == 0)
        several();
    else if (strcmp(argv[1], "small_messages") == 0)
        repeat(100000, send_one);
    else if (strcmp(argv[1], "polling") == 0)
        repeat(100000, poll_once);
    else if (strcmp(argv[1], "communication") == 0)
        communication();
    else if (strcmp(argv[1], "thread_imbalance") == 0)
        thread_imbalance();
    else if (strcmp(argv[1], "file_io") == 0)
        file_io();
    else if (strcmp(argv[1], "binding") == 0)
        binding();
    meet();
    return MPI_Finalize();
}
