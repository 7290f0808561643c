/* A library that an interpreter opens, and that brings MPI with it. With -DCONSTRUCTOR it calls MPI
 * on another thread while it is being opened. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

void extension_start(void);
void extension_meet(void);
void extension_keep_error(void);
void extension_end(void);

void extension_start(void)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &(int){0});
}

void extension_meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    fflush(stdout);
}

void extension_keep_error(void)
{
    int value = 0;
    if (!dlopen("/no/such/library", RTLD_NOW))
        MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    puts(dlerror() ? "error kept" : "error lost");
}

void extension_end(void)
{
    MPI_Finalize();
}

#ifdef CONSTRUCTOR
static void *meet(void *unused)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return unused;
}

__attribute__((constructor)) static void on_load(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, meet, NULL);
    pthread_join(thread, NULL);
    puts("constructed");
}

__attribute__((destructor)) static void on_unload(void)
{
    MPI_Finalize();
    puts("destructed");
}
#endif
