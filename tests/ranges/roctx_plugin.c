/* Opens itself as a plugin, in local scope, as Python opens a module that uses ROCTX. */
#ifdef PLUGIN
#include "tests/ranges/roctx.h"

#include <stdio.h>

__attribute__((constructor)) static void mark(void)
{
    printf("%d\n", roctxRangePushA("plugin"));
    printf("%d\n", roctxRangePop());
}
#else
#include <dlfcn.h>
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return !dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) || MPI_Finalize();
}
#endif
