/* Threads race for request handles, and each completes what another started. One rank. */
#include "tests/calls/tally.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 50, BATCH = 20 };

static pthread_barrier_t barrier;
static MPI_Request handed[THREADS][2 * BATCH];
static int out[THREADS], in[THREADS][BATCH][THREADS];

/* Thread t's messages have t + 1 items. */
static void *work(void *argument)
{
    int thread = *(int *)argument, own[THREADS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < BATCH; i++) {
            MPI_Request pair[2];
            MPI_Irecv(own, THREADS, MPI_INT, 0, thread, MPI_COMM_SELF, &pair[0]);
            MPI_Issend(out, thread + 1, MPI_INT, 0, thread, MPI_COMM_SELF, &pair[1]);
            MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
            MPI_Wait(&pair[1], MPI_STATUS_IGNORE);
            MPI_Irecv(in[thread][i], THREADS, MPI_INT, 0, thread, WORLD, &handed[thread][i]);
            MPI_Isend(out, thread + 1, MPI_INT, 0, thread, WORLD, &handed[thread][BATCH + i]);
        }
        pthread_barrier_wait(&barrier);
        MPI_Waitall(2 * BATCH, handed[(thread + 1) % THREADS], MPI_STATUSES_IGNORE);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided, numbers[THREADS];
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    REQUIRE(provided == MPI_THREAD_MULTIPLE);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        pthread_create(&threads[i], NULL, work, &numbers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
