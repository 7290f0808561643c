/* For libpmpiprof.a: names that the profiler has inside, threads, time in MPI, and a late end. */
#include <mpi.h>
#include <pmpiprof.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

int requests = 1, homes = 2, status_fail = 3, pmpi = 4;

static void *meet(void *unused)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return unused;
}

static void __attribute__((noinline)) work(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
        continue;
}

static void combine(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    work();
}

__attribute__((constructor)) static void begin(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
}

__attribute__((destructor)) static void end(void)
{
    MPI_Finalize();
}

int main(void)
{
    pthread_t thread;
    pmpiprof_region_begin("thread");
    pthread_create(&thread, NULL, meet, NULL);
    pthread_join(thread, NULL);
    pmpiprof_region_end("thread");
    work();
    MPI_Op op;
    MPI_Op_create(combine, 1, &op);
    MPI_Reduce_local(&requests, &homes, 1, MPI_INT, op);
    return printf("%d\n", requests + homes + status_fail + pmpi) < 0;
}
