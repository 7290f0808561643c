/* mortal HOW STEPS [PATHS]: does STEPS steps, and then ends or hangs as HOW says. Each rank keeps
 * its process id and the number of steps it has completed in the file progress.RANK. */
#include <fcntl.h>
#include <mpi.h>
#include <pmpiprof.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TAG = 42 };

static int rank, size, progress;

static void report(int steps, const char *phase)
{
    char text[64];
    int length = snprintf(text, sizeof text, "%10d %10d %10s\n", getpid(), steps, phase);
    if (pwrite(progress, text, (size_t)length, 0) != length)
        abort();
}

static void wait_for_file(const char *name)
{
    while (access(name, F_OK) != 0)
        usleep(5000);
}

static void receive_from(int peer)
{
    int nothing;
    MPI_Recv(&nothing, 1, MPI_INT, peer, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* receives */
}

/* Four ranks wait for ever, each in its own way, on a communicator that reverses them. */
static void wait_for_requests(void)
{
    MPI_Comm reversed;
    MPI_Request requests[2];
    int nothing[2];
    const int sources[][2] = {{0, MPI_PROC_NULL}, {1, 1}, {0, 3}, {MPI_ANY_SOURCE, MPI_ANY_SOURCE}};
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&nothing[i], 1, MPI_INT, sources[rank][i], TAG + (rank == 1 ? i : 0), reversed,
                  &requests[i]);
    if (rank == 3)
        MPI_Waitany(2, requests, nothing, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void wait_for_neighbours(void)
{
    int halo[4];
    MPI_Request requests[4];
    for (int i = 0; i < 4; i++)
        MPI_Irecv(&halo[i], 1, MPI_INT, (rank + (i % 2 ? 1 : size - 1)) % size, i, MPI_COMM_WORLD,
                  &requests[i]);
    MPI_Status statuses[4];
    MPI_Waitall(4, requests, statuses);
}

static void step(void)
{
    int out[3] = {0}, in[3];
    pmpiprof_region_begin("step");
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Sendrecv(out, 3, MPI_INT, next, 0, /* exchanges */
                 in, 3, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pmpiprof_region_end("step");
}

static void visit_paths(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "path %d", i);
        pmpiprof_region_begin(name);
        pmpiprof_region_end(name);
    }
}

/* The last rank does this once the file `go` exists. */
static void misbehave(const char *how)
{
    if (strcmp(how, "barrier") == 0)
        MPI_Barrier(MPI_COMM_WORLD); /* gathers */
    if (strcmp(how, "leave") == 0)
        return;
    wait_for_file("go");
    if (strcmp(how, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 7); /* aborts */
    if (strcmp(how, "exit") == 0)
        exit(7);
    if (strcmp(how, "_exit") == 0)
        _exit(7);
    if (strcmp(how, "crash") == 0)
        raise(SIGSEGV);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    for (int peer = 0; peer < rank; peer++)
        MPI_Send(&peer, 1, MPI_INT, peer, TAG, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *how = argv[1];
    int steps = (int)strtol(argv[2], NULL, 10);
    char name[32];
    snprintf(name, sizeof name, "progress.%d", rank);
    progress = open(name, O_WRONLY | O_CREAT, 0600);

    visit_paths(argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0);
    for (int done = 0; done < steps; done++) {
        report(done, "steps");
        step();
    }
    if (strcmp(how, "flush") == 0) {
        pmpiprof_flush();
        step();
    }
    pmpiprof_region_begin("ending");
    report(steps, "ending");
    if (strcmp(how, "cycle") == 0)
        receive_from((rank + 1) % size);
    else if (strcmp(how, "requests") == 0)
        wait_for_requests();
    else if (strcmp(how, "halo") == 0)
        wait_for_neighbours();
    else if (strcmp(how, "finish") == 0)
        wait_for_file("go");
    else if (rank == size - 1)
        misbehave(how);
    else
        receive_from(size - 1);
    pmpiprof_region_end("ending");
    report(steps, "finalize");
    return MPI_Finalize();
}
