/* Usage: gain CASE FIXED. Two ranks with a fault, or with FIXED 1 the same work after the fix that
 * its finding advises. Prints the seconds between MPI_Init and MPI_Finalize. */
#include "tests/pin.h"

#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 50, TERMS = 20000 /* about 0.1 ms */, LARGE = 1 << 16, HUGE = 8 << 20 };

static int rank, fixed;
static volatile double sink;
static char outgoing[HUGE], incoming[HUGE];

static __attribute__((noinline)) void sum_terms(long count)
{
    double sum = 1;
    for (long i = 0; i < count; i++)
        sum += 1 / sum;
    sink = sum;
}

static void work(long units)
{
    sum_terms(units * TERMS);
}

static void meet(void)
{
    double value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void swap(int bytes)
{
    MPI_Sendrecv(outgoing, bytes, MPI_CHAR, !rank, 0, incoming, bytes, MPI_CHAR, !rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void imbalance(int step)
{
    (void)step;
    work(fixed ? 60 : rank ? 90 : 30);
    meet();
}

static void serial(int step)
{
    work(fixed ? 40 : rank ? 0 : 80);
    MPI_Bcast(&step, 1, MPI_INT, 0, MPI_COMM_WORLD);
    work(20);
    meet();
}

static void moving_imbalance(int step)
{
    work(fixed ? 60 : step % 2 == rank ? 90 : 30);
    meet();
}

/* The fix passes the results on in ten blocks. */
static void pipeline(int step)
{
    int blocks = fixed ? 10 : 1;
    for (int block = 0; block < blocks; block++) {
        if (rank == 1)
            MPI_Recv(&step, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        work(50 / blocks);
        if (rank == 0)
            MPI_Send(&step, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    meet();
}

/* The fix sends without blocking. */
static void late_receiver(int step)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1 && fixed)
        MPI_Isend(outgoing, LARGE, MPI_CHAR, 0, step, MPI_COMM_WORLD, &request);
    else if (rank == 1)
        MPI_Send(outgoing, LARGE, MPI_CHAR, 0, step, MPI_COMM_WORLD);
    work(50);
    if (rank == 0)
        MPI_Recv(incoming, LARGE, MPI_CHAR, 1, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(*.MPI-Checker): it may be null */
    meet();
}

/* The fix packs ten messages into one. */
static void small_messages(int step)
{
    (void)step;
    work(20);
    for (int i = 0; i < (fixed ? 1000 : 10000); i++)
        swap(fixed ? 40 : 4);
}

/* The fix asks a hundred times less often whether a message has come. */
static void polling(int step)
{
    for (int i = 0; i < 40000; i++) {
        sum_terms(20);
        if (!fixed || i % 100 == 0)
            MPI_Iprobe(!rank, 0, MPI_COMM_WORLD, &step, MPI_STATUS_IGNORE);
    }
    meet();
}

/* The fix gathers a step's records into one block. */
static void file_io(int step)
{
    enum { RECORDS = 4000, RECORD = 16 };
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, rank ? "data.1" : "data.0", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                  MPI_INFO_NULL, &file);
    work(20);
    int length = fixed ? RECORDS * RECORD : RECORD;
    for (int done = 0; done < RECORDS * RECORD; done += length)
        MPI_File_write_at(file, step * RECORDS * RECORD + done, outgoing, length, MPI_CHAR,
                          MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    meet();
}

/* The fix sends a tenth as much. */
static void communication(int step)
{
    (void)step;
    work(20);
    for (int i = 0; i < 4; i++)
        swap(fixed ? HUGE / 10 : HUGE);
}

/* These three have one rank with two threads. */
static void thread_imbalance(int step)
{
    (void)step;
    omp_set_schedule(fixed ? omp_sched_dynamic : omp_sched_static, 0);
#pragma omp parallel for num_threads(2) schedule(runtime)
    for (int i = 0; i < 60; i++)
        work(i < 30 ? 3 : 1);
    meet();
}

static void lock_contention(int step)
{
    (void)step;
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 120; i++) {
        work(fixed);
#pragma omp critical
        work(!fixed);
    }
    meet();
}

static void idle_threads(int step)
{
    (void)step;
#pragma omp parallel for num_threads(2) if (fixed)
    for (int i = 0; i < 80; i++)
        work(1);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 40; i++)
        work(1);
    meet();
}

/* Rank 1 goes through a list that grows, until the fix clears it in each step. */
static void slowdown(int step)
{
    work(fixed || !rank ? 100 : 100 + 4 * step);
    meet();
}

/* On all ranks, and at once. */
static void sudden_slowdown(int step)
{
    work(fixed || step < STEPS / 2 ? 100 : 250);
    meet();
}

static void small_writes(int step)
{
    static FILE *file;
    if (step == 0) {
        file = fopen(rank ? "second" : "first", "w");
        setvbuf(file, NULL, fixed ? _IOFBF : _IONBF, LARGE);
    }
    work(30);
    for (int i = 0; i < 10000; i++)
        fwrite(outgoing, 8, 1, file);
    meet();
}

static void sleeps(int step)
{
    (void)step;
    work(30);
    if (!fixed && rank == 0)
        usleep(10000);
    meet();
}

static void binding(int step)
{
    if (step == 0 && !fixed)
        share_a_core();
    work(50);
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*step)(int step);
    } cases[] = {CASE(imbalance),        CASE(serial),          CASE(moving_imbalance),
                 CASE(pipeline),         CASE(late_receiver),   CASE(small_messages),
                 CASE(polling),          CASE(file_io),         CASE(communication),
                 CASE(thread_imbalance), CASE(binding),         CASE(slowdown),
                 CASE(sudden_slowdown),  CASE(lock_contention), CASE(idle_threads),
                 CASE(small_writes),     CASE(sleeps)};
    memset(outgoing, 1, sizeof outgoing);
    memset(incoming, 1, sizeof incoming);
    MPI_Init(&argc, &argv);
    double start = MPI_Wtime();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fixed = strcmp(argv[2], "0") != 0;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (int step = 0; strcmp(argv[1], cases[i].name) == 0 && step < STEPS; step++)
            cases[i].step(step);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%f\n", MPI_Wtime() - start);
    return MPI_Finalize();
}
