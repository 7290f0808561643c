/* Knows neither MPI nor the profiler. Both come with its plugins: the first starts MPI, and the
 * last ends it. Prints each one's address. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int (*run)(int, void *), (*init)(void *, void *), (*finalize)(void);
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL);
        printf("%p\n", *(void **)&run = dlsym(plugin, "run"));
        *(void **)&init = dlsym(plugin, "MPI_Init");
        *(void **)&finalize = dlsym(plugin, "MPI_Finalize");
        if (i == 1)
            init(NULL, NULL);
        for (int times = 0; times < 2 * i; times++)
            run(times % 2, NULL);
        if (i == argc - 1)
            return finalize();
        dlclose(plugin);
    }
    return 1;
}
