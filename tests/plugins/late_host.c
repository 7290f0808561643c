/* Knows neither MPI nor the profiler. Both come with its plugins: the first starts MPI, and the
 * last ends it. Prints each one's address. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL);
        int (*run)(int, void *) = dlsym(plugin, "run");
        printf("%p\n", (void *)run);
        if (i == 1)
            ((int (*)(void *, void *))dlsym(plugin, "MPI_Init"))(NULL, NULL);
        for (int times = 0; times < i; times++)
            run(0, NULL), run(1, NULL);
        if (i == argc - 1)
            return ((int (*)(void))dlsym(plugin, "MPI_Finalize"))();
        dlclose(plugin);
    }
    return 1;
}
