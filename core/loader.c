#include "core/loader.h"

#include <dlfcn.h>
#include <string.h>

enum status loader_open(const char *path, const struct import *imports)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return status_fail(STATUS_SYSTEM, "%s", dlerror());
    for (; imports->name; imports++) {
        void *address = dlsym(library, imports->name);
        if (!address)
            return status_fail(STATUS_SYSTEM, "%s", dlerror());
        memcpy(imports->function, &address, sizeof address);
    }
    return STATUS_OK;
}
