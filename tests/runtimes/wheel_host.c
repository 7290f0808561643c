/* Opens, calls and closes each module that it is given, as Python opens them. */
#include "tests/recorder/scenario.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        void *module = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        REQUIRE(module != NULL);
        void *address = dlsym(module, "wheel_count");
        int (*count)(void);
        memcpy(&count, &address, sizeof count);
        REQUIRE(count() == 4);
        dlclose(module);
    }
    return MPI_Finalize();
}
