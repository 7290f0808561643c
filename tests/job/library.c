/* A library that makes all of a program's MPI calls, and finalizes in its destructor. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>

static void open_if_named(const char *variable)
{
    const char *path = getenv(variable);
    if (path && !dlopen(path, RTLD_NOW | RTLD_LOCAL))
        exit(90);
}

void library_run(void)
{
    open_if_named("OPEN_BEFORE_INIT");
    MPI_Init(NULL, NULL);
    open_if_named("OPEN_AFTER_INIT");
    MPI_Barrier(MPI_COMM_WORLD);
}

__attribute__((destructor)) static void library_end(void)
{
    int started;
    MPI_Initialized(&started);
    if (started) {
        MPI_Bcast(&started, 1, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Finalize();
    }
}
