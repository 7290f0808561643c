#include "libpmpi/job/install.h"

#include "core/loaded.h"
#include "io/spool/folder.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char library[PATH_MAX];

static void locate(void)
{
    if (!realpath(loaded_profiler().path, library))
        library[0] = '\0';
}

const char *install_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, locate);
    return library;
}

const char *install_locate(void)
{
    const char *name = loaded_profiler().path;
    bool may_not_last = *name != '/' || strncmp(name, "/proc/", strlen("/proc/")) == 0;
    return may_not_last ? install_library() : name;
}

void install_program(const char *name, char path[PATH_MAX])
{
    char indirect[PATH_MAX], folder[PATH_MAX];
    const char *slash = strrchr(install_library(), '/');
    snprintf(indirect, sizeof indirect, "%.*s/" PMPIPROF_LIB_TO_BIN,
             slash ? (int)(slash - library) : 0, library);
    if (folder_path(path, realpath(indirect, folder) ? folder : indirect, name) != STATUS_OK)
        path[0] = '\0';
}
