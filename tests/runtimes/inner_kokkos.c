/* Has what the profiler can see of a Kokkos that is linked statically: it reads the variable of
 * its RELEASE, and opens the tool that this names. With TABLE it also has 64 MiB of constants in
 * that section. Prints whether it found a tool, and what it has taken so far. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef TABLE
__asm__(".pushsection " TABLE ", \"a\"\n.skip 64 << 20\n.popsection");
#endif

static long number_in(const char *path, const char *format)
{
    char line[256];
    long number = -1;
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file))
        sscanf(line, format, &number);
    return number;
}

int main(void)
{
    const char *tool = NULL;
#if RELEASE > 0
    tool = getenv("KOKKOS_PROFILE_LIBRARY");
#endif
#if RELEASE >= 307
    if (tool)
        return 1;
    tool = getenv("KOKKOS_TOOLS_LIBS");
#endif
    void *library = dlopen(tool, RTLD_NOW);
    int found = tool && library && dlsym(library, "kokkosp_begin_parallel_for");
    extern char **environ;
    int variables = 0;
    for (char **entry = environ; *entry; entry++)
        variables += sscanf(*entry, "KOKKOS_%c", &(char){0}) == 1;
    printf("%d %d %ld %ld\n", found, variables, number_in("/proc/self/status", "VmHWM: %ld") * 1024,
           number_in("/proc/self/io", "rchar: %ld"));
    return 0;
}
