#include "core/site_file.h"

#include "core/install_library.h"
#include "core/static_code.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FROM_BIN "../etc/pmpiprof.conf"

/* This code is part of the library, or of one of the programs in bin. */
static bool locate(char path[PATH_MAX])
{
    const char *library = install_library();
    bool in_library = *library || static_code_is_linked();
    const char *rest = in_library ? PMPIPROF_LIB_TO_BIN "/" FROM_BIN : FROM_BIN;
    if (in_library ? !*library : !realpath("/proc/self/exe", path))
        return false;
    if (in_library)
        memcpy(path, library, strlen(library) + 1);
    char *name = strrchr(path, '/') + 1;
    if ((size_t)(name - path) + strlen(rest) >= PATH_MAX)
        return false;
    memcpy(name, rest, strlen(rest) + 1);
    return true;
}

enum status site_file_read(char text[SITE_FILE_SIZE])
{
    static char path[PATH_MAX]; /* too large for a small thread's stack */
    text[0] = '\0';
    if (!locate(path))
        return STATUS_OK;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT ? STATUS_OK : status_fail(STATUS_SYSTEM, "%s", strerror(errno));
    ssize_t size = TEMP_FAILURE_RETRY(read(file, text, SITE_FILE_SIZE));
    int cause = errno;
    close(file);
    bool whole = size >= 0 && size < SITE_FILE_SIZE;
    text[whole ? size : 0] = '\0';
    if (size < 0)
        return status_fail(STATUS_SYSTEM, "%s", strerror(cause));
    if (!whole)
        return status_fail(STATUS_BAD_INPUT, "it has more than %d bytes", SITE_FILE_SIZE - 1);
    if (strlen(text) == (size_t)size)
        return STATUS_OK;
    text[0] = '\0';
    return status_fail(STATUS_BAD_INPUT, "it is not UTF-8 text");
}
