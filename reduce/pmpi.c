#include "reduce/pmpi.h"

#include <dlfcn.h>
#include <string.h>

struct pmpi pmpi;

static bool import(void *scope, const char *name, void *pointer)
{
    void *address = dlsym(scope, name);
    if (address)
        memcpy(pointer, &address, sizeof address);
    return address;
}

/* If the program holds a copy of a library's variable, that one counts. */
#define HANDLE(name)                              \
    if (!import(RTLD_DEFAULT, #name, &pmpi.name)) \
        import(library, #name, &pmpi.name);
#define NEED(name) has_all &= import(library, "PMPI_" #name, &pmpi.name);
#define WANT(name) import(library, "PMPI_" #name, &pmpi.name);

bool pmpi_bind(void *library)
{
    bool has_all = true;
    PMPI_COMMON_FUNCTIONS(NEED)
    PMPI_CONVERSIONS(NEED)
    PMPI_SESSION_FUNCTIONS(WANT)
    PMPI_HANDLES(HANDLE)
    dlerror();
    return has_all;
}
