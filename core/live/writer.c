#include "core/live/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

bool live_writer_is_needed(int descriptor)
{
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

static void identify(int descriptor, struct live_writer *writer)
{
    struct stat facts;
    if (fstat(descriptor, &facts) == 0) {
        writer->device = facts.st_dev;
        writer->inode = facts.st_ino;
    }
    int boot = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (boot >= 0) {
        (void)!read(boot, writer->boot, sizeof writer->boot);
        close(boot);
    }
}

void live_writer_describe(struct live_writer *writer, int descriptor)
{
    identify(descriptor, writer);
    writer->address = (uintptr_t)writer;
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
    for (int i = 0; i < HOLDER_COUNT; i++)
        pthread_mutex_init(&writer->held[i], &robust);
    pthread_mutexattr_destroy(&robust);
}

void live_writer_hold(struct live_writer *writer, enum live_holder holder)
{
    (void)!pthread_mutex_trylock(&writer->held[holder]);
}

static bool is_locked(int descriptor)
{
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(descriptor, LOCK_UN);
    return false;
}

static bool is_original(int descriptor, const struct live_writer *writer)
{
    struct live_writer here = {0};
    identify(descriptor, &here);
    bool rebooted =
        *here.boot && *writer->boot && memcmp(here.boot, writer->boot, sizeof here.boot) != 0;
    return here.device == writer->device && here.inode == writer->inode && !rebooted;
}

/* The kernel takes the thread's id out of the word. To try the lock, a reader would have to write.
 */
static bool has_holder(const struct live_writer *writer)
{
    for (int i = 0; i < HOLDER_COUNT; i++)
        if (writer->held[i].__data.__lock & FUTEX_TID_MASK)
            return true;
    return false;
}

static bool lists_live_file(const char *maps, uint64_t address)
{
    FILE *file = fopen(maps, "re");
    if (!file)
        return false;
    char *line = NULL;
    bool found = false;
    for (size_t room = 0; !found && getline(&line, &room, file) > 0;)
        found = strtoull(line, NULL, 16) == address && strstr(line, LIVE_SUFFIX "\n");
    free(line);
    fclose(file);
    return found;
}

/* Asks each thread, since one that has ended shows no maps. */
static bool is_mapped(int pid, uint64_t address)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/maps", pid);
    glob_t threads;
    if (glob(pattern, GLOB_NOSORT, NULL, &threads) != 0)
        return false;
    bool found = false;
    for (size_t i = 0; !found && i < threads.gl_pathc; i++)
        found = lists_live_file(threads.gl_pathv[i], address);
    globfree(&threads);
    return found;
}

bool live_file_in_use(int descriptor)
{
    if (is_locked(descriptor))
        return true;
    struct live_header header;
    struct live_writer writer;
    size_t first = live_aligned(sizeof header);
    return pread(descriptor, &header, sizeof header, 0) == sizeof header &&
           pread(descriptor, &writer, sizeof writer, (off_t)first) == sizeof writer &&
           writer.record.type == LIVE_WRITER && is_original(descriptor, &writer) &&
           (has_holder(&writer) || is_mapped(header.pid, writer.address - first));
}
