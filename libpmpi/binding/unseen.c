#include "libpmpi/binding/unseen.h"

#include "core/mpi_library.h"
#include "core/record/recorder.h"
#include "libpmpi/binding/tools.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/symbols.h"
#include "reduce/pmpi.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

static bool names_mpi(const char *name, void *unused)
{
    (void)unused;
    return library_is_mpi(basename(name));
}

/* Reading the relocations of all other libraries would slow the end of a large program. */
static bool is_linked_to_mpi(struct loaded module)
{
    return loaded_needs(module, names_mpi, NULL);
}

/* Only dlopen can bind a module past the profiler. */
static bool may_pass_by(struct loaded module)
{
    return is_linked_to_mpi(module) &&
           (!loaded_at_start(module) || imports_may_start_with(module, "pmpi"));
}

static bool passes_by(struct imported import, void *found)
{
    *(const char **)found = import.name;
    return tools_wrapper_for(import.name) ||
           (strncasecmp(import.name, "mpi_", 4) == 0 &&
            symbols_find(loaded_profiler(), import.name) && loaded_is_mpi(loaded_at(*import.slot)));
}

static bool warn_of_module(struct loaded module, void *unused)
{
    (void)unused;
    const char *name;
    if (!loaded_is_mpi(module) && !loaded_is_profiler(module) && may_pass_by(module) &&
        imports_find(module, passes_by, &name) && !tools_has_wrappers(module))
        recorder_warn("calls from %s to %s, and maybe to others, are not counted: %s",
                      *module.path ? module.path : program_invocation_short_name, name,
                      tools_wrapper_for(name)
                          ? "the profiler sees PMPI names only behind wrappers that are exported"
                          : "it was bound straight to MPI, as RTLD_DEEPBIND does");
    return false;
}

static bool is_recording_mpi(void)
{
    return pmpi.Initialized && recorder_started() && !recorder_stopped();
}

void unseen_calls_warn(void)
{
    if (is_recording_mpi())
        loaded_find(warn_of_module, NULL);
}

void unseen_calls_warn_of(void *handle)
{
    struct link_map *library;
    if (is_recording_mpi() && handle && dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0)
        warn_of_module(loaded_at((uintptr_t)library->l_ld), NULL);
}
