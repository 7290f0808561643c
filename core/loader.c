#include "core/loader.h"

#include <dlfcn.h>
#include <string.h>

bool loader_import(void *scope, const char *name, void *pointer)
{
    void *address = dlsym(scope, name);
    if (address)
        memcpy(pointer, &address, sizeof address);
    return address;
}

enum status loader_open(const char *path, const struct import *imports)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return status_fail(STATUS_SYSTEM, "%s", dlerror());
    for (; imports->name; imports++)
        if (!loader_import(library, imports->name, imports->function))
            return status_fail(STATUS_SYSTEM, "%s", dlerror());
    return STATUS_OK;
}
