/* A region name for each step. Each rank prints its peak resident memory in KiB: while it ran, then
 * with MPI_Finalize, then of the helper that it started.
 *
 * Arguments: the number of steps, then any of: own (names differ by rank), calls (an MPI call in
 * each step), nested (a region in each step), long (names of 200 bytes), slow (rank 0 sleeps),
 * large (rank 1 takes 128 MiB), last (a last step whose name alone differs), dies (of SIGKILL). */
#include <mpi.h>
#include <pmpiprof.h>

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static bool has(char **words, const char *wanted)
{
    while (*words && strcmp(*words, wanted) != 0)
        words++;
    return *words != NULL;
}

static long peak(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return usage.ru_maxrss;
}

static void step(char **argv, const char *name, int rank)
{
    char sent[8] = "", received[8];
    pmpiprof_region_begin(name);
    if (has(argv, "nested")) {
        pmpiprof_region_begin("solve");
        pmpiprof_region_end("solve");
    }
    if (has(argv, "calls"))
        MPI_Sendrecv(sent, rank + 1, MPI_CHAR, 0, 0, received, sizeof received, MPI_CHAR, 0, 0,
                     MPI_COMM_SELF, MPI_STATUS_IGNORE);
    pmpiprof_region_end(name);
}

int main(int argc, char **argv)
{
    int rank = 0, steps = (int)strtol(argv[1], NULL, 10);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1 && has(argv, "large") &&
        mmap(NULL, 128 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
             -1, 0) == MAP_FAILED)
        return 1;
    for (int i = 0; i < steps; i++) {
        char name[256];
        snprintf(name, sizeof name, "step %d.%0*d", has(argv, "own") ? rank : 0,
                 has(argv, "long") ? 190 : 1, i);
        step(argv, name, rank);
    }
    if (has(argv, "last"))
        step(argv, rank ? "others" : "first", rank);
    if (rank == 0 && has(argv, "slow"))
        usleep(500000);
    if (has(argv, "dies"))
        raise(SIGKILL);
    long running = peak(RUSAGE_SELF);
    MPI_Finalize();
    printf("%d %ld %ld %ld\n", rank, running, peak(RUSAGE_SELF), peak(RUSAGE_CHILDREN));
    return 0;
}
