#include "libpmpi/kokkos/attach.h"

#include "core/install_library.h"
#include "core/live/modules.h"
#include "core/record/recorder.h"
#include "libpmpi/kokkos/search.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char other_tool[256];

/* A variable that names this profiler may have come from a parent process. */
static bool names_other_tool(const char *variable)
{
    const char *value = getenv(variable);
    if (!value || !*value)
        return false;
    char first[PATH_MAX];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(value, ";"), value);
    if (modules_name_is_profiler(basename(first)))
        return false;
    snprintf(other_tool, sizeof other_tool, "%s names %.200s", variable, first);
    return true;
}

void kokkos_attach(void)
{
    enum kokkos_release release = recorder_settings()->enable ? kokkos_search() : NO_KOKKOS;
    if (release == NO_KOKKOS || names_other_tool(OLD_VARIABLE) ||
        (release == NEW_KOKKOS && names_other_tool(NEW_VARIABLE)))
        return;
    const char *old = getenv(OLD_VARIABLE);
    if (release == OLD_KOKKOS)
        setenv(OLD_VARIABLE, install_library(), true);
    else if (!old)
        setenv(NEW_VARIABLE, install_library(), true);
}

void kokkos_warn_if_displaced(void)
{
    if (*other_tool)
        recorder_warn("Kokkos kernels are not recorded: Kokkos loads one tool, and %s. Unset it to "
                      "record them",
                      other_tool);
}
