/* A preload for a file system without locks, on which a second command overtakes this one. The
 * shell runs OVERTAKER to its end when the first file of chunks is about to be removed. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int flock(int descriptor, int operation)
{
    (void)descriptor, (void)operation;
    errno = ENOLCK;
    return -1;
}

int unlink(const char *name)
{
    const char *command = getenv("OVERTAKER");
    if (command && strstr(name, ".chunks") && getenv("LD_PRELOAD")) {
        unsetenv("LD_PRELOAD");
        if (system(command) != 0) /* NOLINT(cert-env33-c) */
            abort();
    }
    return unlinkat(AT_FDCWD, name, 0);
}
