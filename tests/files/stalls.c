/* Usage: stalls CASE WHO. Each step blocks as CASE says, on rank WHO or on "all". */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), abort()))

enum { STEPS = 10, STEP_MICROSECONDS = 40000 };
static int rank;
static char block[1 << 20];

static double cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

APART void *computes(void *unused)
{
    for (double end = cpu_time() + STEP_MICROSECONDS; cpu_time() < end;)
        continue;
    return unused;
}

APART void sleeps(void)
{
    CHECK(usleep(STEP_MICROSECONDS) == 0); /* the sleep */
}

static void *feed(void *end)
{
    usleep(STEP_MICROSECONDS);
    CHECK(write(*(int *)end, block, 1000) == 1000);
    return NULL;
}

APART void reads(void)
{
    int ends[2];
    pthread_t feeder;
    CHECK(pipe(ends) == 0 && pthread_create(&feeder, NULL, feed, &ends[1]) == 0);
    CHECK(read(ends[0], block, 1000) == 1000); /* the read */
    pthread_join(feeder, NULL);
    close(ends[0]);
    close(ends[1]);
}

APART void writes(void)
{
    FILE *file = fopen(rank ? "other\033[31m" : "first\033[31m", "w");
    setbuf(file, NULL);
    for (double end = cpu_time() + STEP_MICROSECONDS; cpu_time() < end; rewind(file))
        CHECK(fwrite(block, sizeof block, 1, file) == 1); /* the write */
    fclose(file);
}

APART void delegates(void)
{
    pthread_t worker;
    CHECK(pthread_create(&worker, NULL, computes, NULL) == 0 && pthread_join(worker, NULL) == 0);
}

static void nap_in_reduction(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    usleep(STEP_MICROSECONDS);
}

APART void blocks_in_mpi(void)
{
    MPI_Op nap;
    MPI_Op_create(nap_in_reduction, 1, &nap);
    MPI_Reduce_local(block, block + 1, 1, MPI_BYTE, nap);
    MPI_Op_free(&nap);
}

/* As long in a call that polls as asleep, so that the totals alone would not tell. */
static void spin_in_reduction(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    computes(NULL);
}

APART void sleeps_then_polls(void)
{
    static MPI_Op spin = MPI_OP_NULL;
    if (spin == MPI_OP_NULL)
        MPI_Op_create(spin_in_reduction, 1, &spin);
    sleeps();
    MPI_Reduce_local(block, block + 1, 1, MPI_BYTE, spin);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*step)(void);
    } cases[] = {{"sleeps", sleeps},       {"reads", reads},
                 {"writes", writes},       {"blocks_in_mpi", blocks_in_mpi},
                 {"delegates", delegates}, {"sleeps_then_polls", sleeps_then_polls}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    size_t chosen = 0;
    while (strcmp(cases[chosen].name, argv[1]) != 0)
        chosen++;
    for (int step = 0; step < STEPS; step++) {
        if (strcmp(argv[2], "all") == 0 || strtol(argv[2], NULL, 10) == rank)
            cases[chosen].step();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (argc > 3)
        raise(SIGKILL);
    return MPI_Finalize();
}
