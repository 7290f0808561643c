#include "libpmpi/binding/newer.h"

#include "core/prefix.h"
#include "core/record/recorder.h"
#include "libpmpi/generated/rows.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/symbols.h"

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
static bool is_function(const char *name)
{
    char twin[INTERPOSED_NAME_SIZE + 1];
    snprintf(twin, sizeof twin, "P%s", name);
    return symbols_first_definer(twin).path;
}

static bool note_if_unknown(struct imported import, void *name)
{
    if (!has_prefix(import.name, "MPI_") || is_left_unwrapped(import.name) ||
        symbols_find(loaded_profiler(), import.name) || !is_function(import.name))
        return false;
    snprintf(name, INTERPOSED_NAME_SIZE, "%s", import.name);
    return true;
}

static bool has_unknown(struct loaded module, void *name)
{
    return !loaded_is_mpi(module) && !loaded_is_profiler(module) &&
           imports_find(module, note_if_unknown, name);
}

void newer_functions_warn(const char *version)
{
    char name[INTERPOSED_NAME_SIZE];
    if (strcmp(version, PMPIPROF_MPI) != 0 && loaded_find(has_unknown, name).path)
        recorder_warn("the program can call functions such as %s, which are not counted, because "
                      "pmpiprof was built for " PMPIPROF_MPI ". Build it with the MPI that runs",
                      name);
}
