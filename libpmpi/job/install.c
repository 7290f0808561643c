#include "libpmpi/job/install.h"

#include "core/loaded.h"
#include "core/prefix.h"
#include "io/spool/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *install_locate(void)
{
    const char *name = loaded_profiler().path;
    bool may_not_last = *name != '/' || has_prefix(name, "/proc/");
    return may_not_last ? install_library() : name;
}

void install_program(const char *name, char path[PATH_MAX])
{
    char indirect[PATH_MAX], folder[PATH_MAX];
    const char *library = install_library(), *slash = strrchr(library, '/');
    if (!slash) {
        path[0] = '\0';
        return;
    }
    snprintf(indirect, sizeof indirect, "%.*s/" PMPIPROF_LIB_TO_BIN, (int)(slash - library),
             library);
    if (folder_path(path, realpath(indirect, folder) ? folder : indirect, name) != STATUS_OK)
        path[0] = '\0';
}
