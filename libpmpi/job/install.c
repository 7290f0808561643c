#include "libpmpi/job/install.h"

#include "core/loaded.h"
#include "core/static_code.h"
#include "io/spool/folder.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char library[PATH_MAX];

/* `to_lib` leads from each of the folders, which have colons between them, to an install's lib. */
static bool search(const char *folders, const char *to_lib)
{
    for (const char *at = folders; at && *at; at += strspn(at, ":")) {
        int length = (int)strcspn(at, ":");
        char lib[PATH_MAX], viewer[PATH_MAX];
        snprintf(lib, sizeof lib, "%.*s/%s", length, at, to_lib);
        if (*at == '/' && folder_path(viewer, lib, PMPIPROF_LIB_TO_BIN "/h5-report") == STATUS_OK &&
            access(viewer, X_OK) == 0)
            return folder_path(library, lib, "libpmpiprof.a") == STATUS_OK;
        at += length;
    }
    return false;
}

/* pkg-config's flags put the install in the program's run path. */
static bool locate_archive(void)
{
    struct loaded program = loaded_executable();
    const char *names = loaded_table(program, DT_STRTAB);
    return search(names + loaded_value(program, DT_RUNPATH), ".") ||
           search(names + loaded_value(program, DT_RPATH), ".") ||
           search(getenv("PATH"), PMPIPROF_BIN_TO_LIB);
}

static void locate(void)
{
    if (static_code_is_linked() ? !locate_archive() : !realpath(loaded_profiler().path, library))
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
    if (!slash) {
        path[0] = '\0';
        return;
    }
    snprintf(indirect, sizeof indirect, "%.*s/" PMPIPROF_LIB_TO_BIN, (int)(slash - library),
             library);
    if (folder_path(path, realpath(indirect, folder) ? folder : indirect, name) != STATUS_OK)
        path[0] = '\0';
}
