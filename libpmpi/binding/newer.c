#include "libpmpi/binding/newer.h"

#include "core/live/modules.h"
#include "core/live/recorder.h"
#include "libpmpi/generated/rows.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/lookup.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static bool is_left_unwrapped(const char *name)
{
    static const char patterns[][INTERPOSED_NAME_SIZE] = {MPI_UNWRAPPED};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

/* MPI's variables have no profiling name. */
static bool is_function(struct loaded module, const char *name)
{
    char twin[INTERPOSED_NAME_SIZE + 1];
    snprintf(twin, sizeof twin, "P%s", name);
    void *scope = lookup_open(module);
    bool found = lookup_shared(scope, twin);
    lookup_close(scope);
    return found;
}

static bool warn_if_unknown(struct imported import, void *module)
{
    if (strncmp(import.name, "MPI_", 4) != 0 || is_left_unwrapped(import.name) ||
        lookup_own(import.name) || !is_function(*(struct loaded *)module, import.name))
        return false;
    recorder_warn("the program can call functions such as %s, which are not counted, because "
                  "pmpiprof was built for " PMPIPROF_MPI ". Build it with the MPI that runs",
                  import.name);
    return true;
}

void newer_functions_warn(const char *version)
{
    struct loaded module;
    for (unsigned i = 0; strcmp(version, PMPIPROF_MPI) != 0 && (module = loaded_by_number(i)).path;
         i++)
        if (!modules_name_is_mpi(basename(module.path)) && !loaded_is_profiler(module) &&
            imports_find(module, warn_if_unknown, &module))
            return;
}
