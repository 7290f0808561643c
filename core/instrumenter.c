#include "core/instrumenter.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Why this build has no module, or empty. */
static const char absence[] = PMPIPROF_NO_INSTRUMENTER;

enum status instrumenter_open(const char *folder, bool in_global_scope,
                              const struct instrumenter **module)
{
    if (*absence)
        return status_fail(STATUS_BAD_INPUT,
                           "%s. Use --sample, or build the program with -finstrument-functions",
                           absence);
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/libpmpiprof-instrument.so", folder);
    void *library = dlopen(path, RTLD_NOW | (in_global_scope ? RTLD_GLOBAL : RTLD_LOCAL));
    *module = library ? dlsym(library, "pmpiprof_instrumenter") : NULL;
    if (!*module)
        return status_fail(STATUS_SYSTEM, "%s", dlerror());
    if (strcmp((*module)->version, PMPIPROF_VERSION) != 0)
        return status_fail(STATUS_SYSTEM, "%s is of version %s, not " PMPIPROF_VERSION, path,
                           (*module)->version);
    return STATUS_OK;
}

enum status instrumenter_open_for_tool(const struct instrumenter **module)
{
    char self[PATH_MAX], folder[PATH_MAX + sizeof PMPIPROF_BIN_TO_LIB];
    if (!realpath("/proc/self/exe", self))
        return status_fail(STATUS_SYSTEM, "/proc/self/exe: %s", strerror(errno));
    snprintf(folder, sizeof folder, "%s/" PMPIPROF_BIN_TO_LIB, dirname(self));
    return instrumenter_open(folder, false, module);
}
