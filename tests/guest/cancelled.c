/* A thread with a cancellation pending makes an MPI call, which is no cancellation point. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

static int has_met;

static void *meet(void *unused)
{
    pthread_cancel(pthread_self());
    MPI_Barrier(MPI_COMM_SELF);
    has_met = 1;
    return unused;
}

int main(void)
{
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &(int){0});
    pthread_create(&thread, NULL, meet, NULL);
    pthread_join(thread, NULL);
    printf("%d\n", has_met);
    return MPI_Finalize();
}
