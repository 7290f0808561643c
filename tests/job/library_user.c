/* A program that itself uses no symbol of MPI or of the profiler. Given a library, it opens that
 * one late, as an interpreter does. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef LINKED
void library_run(void);
#endif

int main(int argc, char **argv)
{
    void (*run)(void) = NULL;
#ifdef LINKED
    run = library_run;
#endif
    if (argc > 1) {
        void *address = dlsym(dlopen(argv[1], RTLD_NOW), "library_run");
        memcpy(&run, &address, sizeof run);
    }
    if (!run)
        return 90;
    run();
    fputs("done\n", stdout); /* one write, so that the ranks' lines cannot mix */
    return 0;
}
