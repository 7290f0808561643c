/* Takes pairs of a library and a function, opens each in a scope of its own, and calls it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        void *function = library ? dlsym(library, argv[i + 1]) : NULL;
        if (!function)
            return fputs(dlerror(), stderr), 90;
        (__extension__(void (*)(void)) function)();
    }
    return 0;
}
