/* A pool of threads that outlives the phases of a program. A process region puts the pool's work
 * under the phase that it is for, and an interval times each task's wait in the queue.
 *
 *   mpicc -pthread threads.c -o threads -lpmpiprof && PMPIPROF_OUTPUT=run1 mpirun -n 2 ./threads
 *   h5-report tree --all run1; h5-report intervals run1 */
#include <mpi.h>
#include <pmpiprof.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { WORKERS = 3, TASKS = 12, ITEMS = 100000 };

static pmpiprof_interval queue[TASKS];
static double results[TASKS];
static atomic_int next_task;
static sem_t waiting, done;

static void run_task(int task)
{
    PMPIPROF_SCOPE("task");
    for (int item = 1; item <= ITEMS; item++)
        results[task] += 1.0 / item;
    pmpiprof_counter_add("items", ITEMS);
}

static void *work(void *unused)
{
    for (;;) {
        sem_wait(&waiting);
        int task = next_task++;
        if (task >= TASKS)
            return unused;
        pmpiprof_interval_end(queue[task]);
        run_task(task);
        sem_post(&done);
    }
}

static void run_phase(const char *name)
{
    pmpiprof_process_region_begin(name);
    for (int task = 0; task < TASKS; task++)
        pmpiprof_interval_begin("in the queue", &queue[task]);
    next_task = 0;
    for (int task = 0; task < TASKS; task++)
        sem_post(&waiting);
    for (int task = 0; task < TASKS; task++)
        sem_wait(&done);
    MPI_Allreduce(MPI_IN_PLACE, results, TASKS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    pmpiprof_process_region_end(name);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    sem_init(&waiting, 0, 0);
    sem_init(&done, 0, 0);
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);

    run_phase("assemble");
    run_phase("solve");

    for (int i = 0; i < WORKERS; i++)
        sem_post(&waiting); /* with no task left, a worker ends */
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    MPI_Finalize();
    return 0;
}
