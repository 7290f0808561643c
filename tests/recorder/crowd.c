/* Threads that use every kind of mark at once, while the main thread changes what they share. */
#include "tests/recorder/scenario.h"

#include <dlfcn.h>
#include <pthread.h>

enum { TEAM = 4, ROUNDS = 6, STEPS = 100 };

static pthread_barrier_t barrier;
static pmpiprof_interval handed[TEAM][STEPS];

static void swap_with_self(int tag)
{
    int in;
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[0]);
    MPI_Isend(&tag, 1, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void take_step(int thread, int step)
{
    OK(pmpiprof_interval_begin("handed", &handed[thread][step]));
    OK(pmpiprof_iteration_begin("steps"));
    OK(pmpiprof_region_beginf("name %d", step));
    OK(pmpiprof_counter_add("items", 3));
    swap_with_self(thread);
    OK(pmpiprof_region_endf("name %d", step));
    OK(pmpiprof_iteration_end("steps"));
    OK(pmpiprof_thread_pause());
    visit("unseen");
    OK(pmpiprof_thread_resume());
}

static void *work(void *argument)
{
    int thread = *(int *)argument;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        OK(pmpiprof_metadata_set_int("round", round));
        OK(pmpiprof_loop_begin("steps"));
        for (int step = 0; step < STEPS; step++)
            take_step(thread, step);
        OK(pmpiprof_loop_end("steps"));
        pthread_barrier_wait(&barrier);
        for (int step = 0; step < STEPS; step++)
            OK(pmpiprof_interval_end(handed[(thread + 1) % TEAM][step]));
    }
    return NULL;
}

static void beside_team(void (*disturb)(void))
{
    pthread_t threads[TEAM];
    int numbers[TEAM];
    pthread_barrier_init(&barrier, NULL, TEAM + 1);
    for (int i = 0; i < TEAM; i++) {
        numbers[i] = i;
        REQUIRE(pthread_create(&threads[i], NULL, work, &numbers[i]) == 0);
    }
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        disturb();
        pthread_barrier_wait(&barrier);
    }
    for (int i = 0; i < TEAM; i++)
        pthread_join(threads[i], NULL);
    visit("after");
}

static int observe(const char *name, void *context)
{
    (void)name, (void)context;
    return 0;
}

static void send_news(void)
{
    static const pmpiprof_callbacks observer = {observe, observe, NULL};
    pmpiprof_callbacks before;
    OK(pmpiprof_process_region_begin("phase"));
    OK(pmpiprof_callbacks_observe(&observer, &before));
    OK(pmpiprof_configure("memory=on,max_nodes=100000"));
    void *library = dlopen("libresolv.so.2", RTLD_NOW);
    REQUIRE(library && dlclose(library) == 0);
    OK(pmpiprof_callbacks_replace(&before, NULL));
    OK(pmpiprof_configure("memory=off,max_nodes=200000"));
    OK(pmpiprof_process_region_end("phase"));
}

static void pause_all(void)
{
    for (int i = 0; i < STEPS; i++) {
        OK(pmpiprof_pause());
        sched_yield();
        OK(pmpiprof_resume());
    }
}

static void flush(void)
{
    OK(pmpiprof_flush());
}

static void news(void)
{
    beside_team(send_news);
}

static void pauses(void)
{
    beside_team(pause_all);
}

static void flushes(void)
{
    beside_team(flush);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"news", news}, {"pauses", pauses}, {"flushes", flushes}, {0}};
    return run_scenario(argc, argv, scenarios);
}
