#include "libpmpi/job/install.h"

#include "io/spool/folder.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char library[PATH_MAX];

void install_locate(void)
{
    Dl_info self;
    if (!dladdr(library, &self) || !realpath(self.dli_fname, library))
        library[0] = '\0';
}

const char *install_library(void)
{
    return library;
}

void install_program(const char *name, char path[PATH_MAX])
{
    char indirect[PATH_MAX], folder[PATH_MAX];
    const char *slash = strrchr(library, '/');
    snprintf(indirect, sizeof indirect, "%.*s/" PMPIPROF_LIB_TO_BIN,
             slash ? (int)(slash - library) : 0, library);
    if (folder_path(path, realpath(indirect, folder) ? folder : indirect, name) != STATUS_OK)
        path[0] = '\0';
}
