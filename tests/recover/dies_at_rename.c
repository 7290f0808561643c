/* A preload that sends a signal when a file is whole, just before it would get its final name.
 *
 * DIE_AT: a part of that name.
 * DIE_OF: the signal's number. It goes to this process, or to its parent if DIE_WITH_PARENT is set.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    const char *part = getenv("DIE_AT"), *number = getenv("DIE_OF");
    if (part && number && strstr(to, part)) {
        kill(getenv("DIE_WITH_PARENT") ? getppid() : getpid(), (int)strtol(number, NULL, 10));
        for (;;)
            pause();
    }
    return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
}

int rename(const char *from, const char *to)
{
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
