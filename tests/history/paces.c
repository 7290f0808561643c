/* Steps whose pace follows a pattern. Usage: paces PATTERN [RANK]
 * The pattern concerns that rank, or all. Work is sleep, so that a busy machine changes little. */
#include "tests/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 120, MIB = 1 << 20 };

static int rank, size, chosen;
static double value;
static char block[MIB];

static void step(long milliseconds)
{
    plan_work(1);
    MPI_Barrier(MPI_COMM_WORLD);
    plan_work(chosen < 0 || chosen == rank ? milliseconds : 8);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* the step */
}

/* Were it inlined, the compiler would make a call for each pace, and so two call paths. */
static __attribute__((noinline)) long pace_at(int index)
{
    return index < STEPS * 2 / 3 ? 8 : 40;
}

static void slows(void)
{
    for (int i = 0; i < STEPS; i++)
        step(pace_at(i));
}

static void new_phase(void)
{
    for (int i = 0; i < STEPS * 2 / 3; i++)
        step(8);
    for (int i = 0; i < STEPS / 3; i++) {
        plan_work(40);
        MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
}

/* Each kind of data moves in a stretch of its own, in known amounts. */
static void moves_data(void)
{
    for (int i = 0; i < 3; i++) {
        plan_work(40);
        MPI_Sendrecv_replace(block, MIB, MPI_CHAR, (rank + 1) % size, 0, (rank + size - 1) % size,
                             0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    int zeros = open("/dev/zero", O_RDWR);
    char *memory = malloc(64 * MIB);
    if (read(zeros, memory, 64 * MIB) != 64 * MIB || write(zeros, memory, 32 * MIB) != 32 * MIB)
        MPI_Abort(MPI_COMM_WORLD, 1);
    plan_work(40);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    plan_work(40);
    MPI_File_write_at(file, (MPI_Offset)rank * MIB, block, MIB, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    free(memory);
}

/* Rank 0 is left in a call, when the others are killed outside one. */
static void hangs(void)
{
    for (int i = 0; i < 20; i++)
        step(8);
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    plan_work(500);
    raise(SIGKILL);
}

/* The kernel's counts cannot be read, which must not show in errno. */
static void no_descriptors(void)
{
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    for (int i = 0; i < 10; i++) {
        plan_work(20);
        errno = EDOM;
        MPI_Send(&value, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_SELF);
        if (errno != EDOM)
            abort();
    }
    setrlimit(RLIMIT_NOFILE, &usual);
}

static void straggles(void)
{
    step(8);
    plan_work(rank == 0 ? 900 : 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } patterns[] = {{"slows", slows}, {"new_phase", new_phase}, {"moves_data", moves_data},
                    {"hangs", hangs}, {"straggles", straggles}, {"no_descriptors", no_descriptors}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    chosen = argc > 2 ? (int)strtol(argv[2], NULL, 10) : -1;
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (strcmp(argv[1], patterns[i].name) == 0)
            patterns[i].run();
    return MPI_Finalize();
}
