/* Opens a plugin whose calls go straight to the MPI that it is linked to. */
#include <dlfcn.h>
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    void *plugin = dlopen(argv[1], RTLD_LAZY | RTLD_DEEPBIND);
    (__extension__(void (*)(void)) dlsym(plugin, "extension_meet"))();
#ifdef CLOSES
    dlclose(plugin);
#endif
    return MPI_Finalize();
}
