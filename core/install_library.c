#include "core/install_library.h"

#include "core/loaded.h"
#include "core/static_code.h"

#include <limits.h>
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
        if (*at == '/' &&
            snprintf(viewer, PATH_MAX, "%s/" PMPIPROF_LIB_TO_BIN "/h5-report", lib) < PATH_MAX &&
            access(viewer, X_OK) == 0)
            return snprintf(library, PATH_MAX, "%s/libpmpiprof.a", lib) < PATH_MAX;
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
