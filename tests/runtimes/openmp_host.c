/* Opens the plugin in local scope, and later another OpenMP runtime in global scope. If it is built
 * with OpenMP itself, it has a parallel region between the plugin's. */
#include "tests/recorder/scenario.h"

#include <dlfcn.h>

static void sum_in(const char *region, int (*sum)(void))
{
    PMPIPROF_SCOPE(region);
    REQUIRE(sum() == 5052);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    void *address = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "plugin_sum");
    int (*sum)(void);
    REQUIRE(address != NULL);
    memcpy(&sum, &address, sizeof sum);
    sum_in("first", sum);
    REQUIRE(dlopen("libomp.so.5", RTLD_NOW | RTLD_GLOBAL) != NULL);
#ifdef _OPENMP
#pragma omp parallel num_threads(2) /* the host's */
#endif
    visit("host");
    sum_in("second", sum);
    return MPI_Finalize();
}
