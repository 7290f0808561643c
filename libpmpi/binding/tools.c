#include "libpmpi/binding/tools.h"

#include "core/record/recorder.h"
#include "libpmpi/generated/rows.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TOOLS = 16 };

/* The libraries, by their addresses. The executable is never one: it holds the program too. */
static _Atomic uintptr_t tools[MOST_TOOLS];
static bool program_has_wrappers;

/* The first module that wraps ahead of the profiler, and the first name that stayed as it was. */
static const char *earlier_module, *missed_name;

void tools_add(struct loaded module)
{
    if (!*module.path || loaded_is_mpi(module))
        return;
    for (size_t i = 0; i < MOST_TOOLS; i++) {
        uintptr_t held = 0;
        if (atomic_compare_exchange_strong(&tools[i], &held, module.base) || held == module.base)
            return;
    }
}

static bool is_tool(struct loaded module)
{
    for (size_t i = 0; i < MOST_TOOLS && tools[i]; i++)
        if (tools[i] == module.base)
            return true;
    return false;
}

bool tools_is_stranger(struct loaded module)
{
    return !is_tool(module) && !loaded_is_mpi(module);
}

bool tools_made_call(uintptr_t site)
{
    if (!tools[0] && !program_has_wrappers)
        return false;
    struct loaded module = loaded_at(site - 1);
    if (is_tool(module))
        return true;
    Dl_info function;
    return program_has_wrappers && module.path && !*module.path &&
           dladdr((const char *)site - 1, &function) && // NOLINT(performance-no-int-to-ptr)
           function.dli_sname && strncasecmp(function.dli_sname, "mpi_", 4) == 0 &&
           symbols_find(loaded_profiler(), function.dli_sname);
}

static bool is_profiling_name(struct imported import, void *context)
{
    (void)context;
    return strncasecmp(import.name, "pmpi", 4) == 0;
}

/* Many libraries use dlsym, so it is a sign only in one that was loaded with an MPI. */
bool tools_could_be(struct loaded module)
{
    return imports_find(module, is_profiling_name, NULL) ||
           (loaded_at_start(module) && imports_include(module, "dlsym") &&
            loaded_at_start(symbols_first_definer("PMPI_Init")));
}

bool tools_has_wrappers(struct loaded module)
{
    for (unsigned row = FIRST_MPI_ROW; row < ROW_COUNT; row++)
        if (symbols_find(module, interposed[row].name))
            return true;
    return false;
}

NEVER_INLINE void *tools_wrapper_for(const char *name)
{
    char own[INTERPOSED_NAME_SIZE];
    if (!is_profiling_name((struct imported){.name = name}, NULL))
        return NULL;
    snprintf(own, sizeof own, "%.3s%s", name + 1, strchrnul(name, '_'));
    return symbols_find(loaded_profiler(), own);
}

/* For tools that look PMPI_Send up themselves, as Darshan does. This must end in a jump, because
 * dlsym takes the meaning of RTLD_NEXT from its return address. */
static void *dlsym_for_tool(void *scope, const char *name)
{
    void *wrapper = scope == RTLD_NEXT ? tools_wrapper_for(name) : NULL;
    return wrapper ? wrapper : dlsym(scope, name);
}

static bool redirect(struct imported import, void *context)
{
    uintptr_t target = strcmp(import.name, "dlsym") == 0
                           ? (uintptr_t)dlsym_for_tool
                           : (uintptr_t)tools_wrapper_for(import.name);
    if (target && !imports_redirect(*(struct loaded *)context, import, target) && !missed_name)
        missed_name = import.name;
    return false;
}

static bool join(struct loaded module, void *unused)
{
    (void)unused;
    /* Behind MPI itself, the profiler is no link in the chain. */
    if (loaded_is_profiler(module) || loaded_is_mpi(module))
        return true;
    if (!tools_could_be(module) || !tools_has_wrappers(module))
        return false;
    imports_find(module, redirect, &module);
    tools_add(module);
    program_has_wrappers |= !*module.path;
    if (!earlier_module)
        earlier_module = *module.path ? module.path : program_invocation_short_name;
    return false;
}

void tools_join_earlier(void)
{
    loaded_find(join, NULL);
}

void tools_warn_of_earlier(void)
{
    if (earlier_module)
        recorder_warn("%s wraps MPI ahead of the profiler. Calls count as it passes them on, so "
                      "their sites may be in its wrappers, and any that it makes for itself count "
                      "too",
                      earlier_module);
    if (missed_name)
        recorder_warn("calls that a wrapper passes on through %s are not counted", missed_name);
}
