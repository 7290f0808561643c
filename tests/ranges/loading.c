/* One thread forwards its first region while another is in a plugin's constructor, which marks one
 * too. The first then waits for the dynamic linker's lock, which the second holds. */
#include <pmpiprof.h>
#include <semaphore.h>
#include <unistd.h>

extern sem_t is_loading;

static void visit(const char *name)
{
    pmpiprof_region_begin(name);
    pmpiprof_region_end(name);
}

#ifdef PLUGIN
__attribute__((constructor)) static void mark(void)
{
    sem_post(&is_loading);
    usleep(300000);
    for (int i = 0; i < 100; i++)
        visit("plugin");
}
#else
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>

sem_t is_loading;

static void *load(void *path)
{
    return dlopen(path, RTLD_NOW);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    sem_init(&is_loading, 0, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, load, argv[1]);
    sem_wait(&is_loading);
    visit("main");
    pthread_join(thread, NULL);
    return MPI_Finalize();
}
#endif
