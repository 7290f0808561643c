/* Opens the library of its argument 20 times. Its allocator is its own, for the profiler to call.
 */
#include "tests/patching/patched.h"

#include <dlfcn.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
    sink = (int)size;
    return __libc_malloc(size);
}

static int count_stub_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[8192]; fgets(line, sizeof line, maps);)
        count += strstr(line, " r-xp 00000000 00:00 0 ") && !strchr(line, '[');
    fclose(maps);
    return count;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int at_first = 0;
    for (int i = 0; i < 20; i++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        REQUIRE(library);
        void (*function)(void);
        *(void **)&function = dlsym(library, "f_five_instructions");
        function();
        at_first = i ? at_first : count_stub_mappings();
        REQUIRE(i < 19 || count_stub_mappings() <= at_first + 1);
        dlclose(library);
    }
    return MPI_Finalize();
}
