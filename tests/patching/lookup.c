/* A library whose tail calls reach dlsym through functions that it exports. */
#include "tests/patching/patched.h"

#include <dlfcn.h>

PATCHED void *find_next(const char *name)
{
    return dlsym(RTLD_NEXT, name);
}

PATCHED void *f_finds(const char *name)
{
    sink = 1;
    return find_next(name);
}

PATCHED void *find_nothing(void)
{
    return NULL;
}

PATCHED void *f_finds_nothing(void)
{
    sink = 2;
    return find_nothing();
}
