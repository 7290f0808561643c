/* Opens the MPI library that its argument names, and takes the functions from that handle. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *mpi = dlopen(argv[argc - 1], RTLD_NOW);
    int (*init)(int *, char ***) = __extension__(int (*)(int *, char ***)) dlsym(mpi, "MPI_Init");
    int (*finalize)(void) = __extension__(int (*)(void)) dlsym(mpi, "MPI_Finalize");
    return init(NULL, NULL) || finalize();
}
