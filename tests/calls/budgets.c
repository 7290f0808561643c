/* Repeats each common event, for Callgrind to count its instructions. One rank. */
#include "tests/calls/tally.h"

#include <pmpiprof.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

enum { BATCHES = 5, WARMING = 2, PENDING = 1000, SLOWDOWN = 64 };

static double in, out;
static MPI_Request pending[PENDING];

/* Callgrind makes each call as long as a wait, which the profiler would then log. With this clock
 * a call seems about as short as it is. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    long long slowed = (now->tv_sec * 1000000000LL + now->tv_nsec) / SLOWDOWN;
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW)
        *now = (struct timespec){slowed / 1000000000, slowed % 1000000000};
    return result;
}

static void send_nothing(void)
{
    MPI_Send(&out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD);
}

static void exchange(void)
{
    MPI_Request pair[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, WORLD, &pair[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, WORLD, &pair[1]);
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
}

static void send_message(void)
{
    MPI_Request request;
    PMPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, WORLD, &request);
    MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, WORLD);
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive_message(void)
{
    MPI_Request request;
    PMPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, WORLD, &request);
    MPI_Recv(&in, 1, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void visit_region(void)
{
    pmpiprof_region_begin("some_region");
    pmpiprof_region_end("some_region");
}

static void visit_named_region(void)
{
    static _Alignas(64) char name[] = "named_region";
    pmpiprof_region_begin(name);
    pmpiprof_region_end(name);
}

static void poll_one(void)
{
    int flag;
    MPI_Test(pending, &flag, MPI_STATUS_IGNORE);
}

static void poll_many(void)
{
    static int indices[PENDING];
    int flag;
    MPI_Testall(PENDING, pending, &flag, MPI_STATUSES_IGNORE);
    MPI_Testany(PENDING, pending, indices, &flag, MPI_STATUS_IGNORE);
    MPI_Testsome(PENDING, pending, &flag, indices, MPI_STATUSES_IGNORE);
}

/* Keys may collide in the profiler's tables, which costs a few instructions. So each batch has
 * nodes and handles of its own. */
static __attribute__((noinline)) void measure(const char *name, void (*event)(void), int rounds)
{
    MPI_Request held[2 * BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        pmpiprof_region_beginf("%s %d", name, batch);
        for (int i = 2 * batch; i < 2 * batch + 2; i++)
            PMPI_Irecv(&in, 1, MPI_DOUBLE, 0, 2, WORLD, &held[i]);
        for (int i = -WARMING; i < rounds; i++) {
            if (i == 0)
                CALLGRIND_ZERO_STATS;
            event();
        }
        CALLGRIND_DUMP_STATS_AT(name);
        pmpiprof_region_endf("%s %d", name, batch);
    }
    for (int i = 0; i < 2 * BATCHES; i++)
        PMPI_Cancel(&held[i]);
    PMPI_Waitall(2 * BATCHES, held, MPI_STATUSES_IGNORE);
}

/* Inlined, so that all calls have three frames on the stack. */
static inline __attribute__((always_inline)) void measure_polls(const char *name)
{
    for (int i = 0; i < PENDING; i++)
        MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 1, WORLD, &pending[i]);
    measure(name, poll_one, 2000);
    measure(name, poll_many, 8);
    for (int i = 0; i < PENDING; i++)
        MPI_Cancel(&pending[i]);
    MPI_Waitall(PENDING, pending, MPI_STATUSES_IGNORE);
}

static void *measure_on_thread(void *unused)
{
    measure("two threads", exchange, 1000);
    return unused;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    exchange();
    for (int i = 0; i < 200000; i++) /* past the start of the run, in which every call is logged */
        send_nothing();
    CALLGRIND_START_INSTRUMENTATION;
    measure("no message", send_nothing, 2000);
    measure("message", send_message, 1000);
    measure("message", receive_message, 1000);
    measure("literal", visit_region, 1000);
    measure("buffer", visit_named_region, 1000);
    measure("one thread", exchange, 1000);
    measure_polls("one thread");
    pthread_t thread;
    pthread_create(&thread, NULL, measure_on_thread, NULL);
    pthread_join(thread, NULL);
    measure_polls("two threads");
    CALLGRIND_STOP_INSTRUMENTATION;
    return MPI_Finalize();
}
