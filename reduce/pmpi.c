#include "reduce/pmpi.h"

#include "core/loader.h"

#include <dlfcn.h>

struct pmpi pmpi;

/* If the program holds a copy of a library's variable, that one counts. */
#define HANDLE(name)                                     \
    if (!loader_import(RTLD_DEFAULT, #name, &pmpi.name)) \
        loader_import(library, #name, &pmpi.name);
#define NEED(name) has_all &= loader_import(library, "PMPI_" #name, &pmpi.name);
#define WANT(name) loader_import(library, "PMPI_" #name, &pmpi.name);

bool pmpi_bind(void *library)
{
    bool has_all = true;
    PMPI_COMMON_FUNCTIONS(NEED)
    PMPI_CONVERSIONS(NEED)
    PMPI_SESSION_FUNCTIONS(WANT)
    WANT(File_f2c)
    PMPI_HANDLES(HANDLE)
    dlerror();
    return has_all;
}
