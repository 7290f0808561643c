#include "core/live/place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { DEFAULT_PLACES = 3 };

/* A file cannot move once it is in use, so a place with room to grow is preferred. */
#define AMPLE_BYTES ((uint64_t)16 << 20)

/* A store to a mapped page there can stall the program, and other hosts do not see it anyway. */
static bool is_on_network(const char *path)
{
    static const unsigned long types[] = {
        0x6969,     /* NFS */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0xaad7aaea, /* PanFS */
        0x00c36400, /* Ceph */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB2 */
        0x5346414f, /* AFS */
        0x01021997, /* 9P */
        0x65735546, /* FUSE, which may be anything */
    };
    struct statfs system;
    if (statfs(path, &system) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if ((unsigned long)system.f_type == types[i])
            return true;
    return false;
}

static const char *default_place(int index)
{
    const char *places[DEFAULT_PLACES] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    return places[index] ? places[index] : "";
}

/* Absolute, because the program may change its directory. */
static enum status name_private_folder(const char *place, char folder[PATH_MAX])
{
    char real[PATH_MAX];
    if (!realpath(place, real))
        return status_fail(STATUS_SYSTEM, "%s: %s", place, strerror(errno));
    if (snprintf(folder, PATH_MAX, "%s/pmpiprof-%u", real, (unsigned)geteuid()) >= PATH_MAX)
        return status_fail(STATUS_SYSTEM, "%s: %s", place, strerror(ENAMETOOLONG));
    return STATUS_OK;
}

/* A file system in memory may state no size. */
static bool has_room(const char *place, uint64_t bytes)
{
    struct statfs system;
    return statfs(place, &system) != 0 || system.f_blocks == 0 ||
           (uint64_t)system.f_bavail * (uint64_t)system.f_bsize >= bytes;
}

/* Returns an errno, and leaves a status message. */
static int try_place(const char *place, uint64_t room, struct place_search *search)
{
    char *folder = search->folder;
    if (name_private_folder(place, folder) != STATUS_OK)
        return ENOENT;
    if (is_on_network(place)) {
        status_fail(STATUS_SYSTEM, "%s is on a network file system", place);
        return EREMOTE;
    }
    int error = has_room(place, room) ? 0 : ENOSPC;
    if (!error && mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
        error = errno;
    if (!error) {
        int descriptor = live_place_open(folder);
        if (descriptor < 0)
            return EACCES;
        close(descriptor);
        error = search->use ? search->use(folder) : 0;
    }
    if (error)
        status_fail(STATUS_SYSTEM, "%s: %s", folder, strerror(error));
    return error;
}

static bool try_defaults(uint64_t room, struct place_search *search)
{
    search->full = "";
    for (int i = 0; i < DEFAULT_PLACES; i++) {
        int error = try_place(default_place(i), room, search);
        if (!error)
            return true;
        if (!*search->full && (error == ENOSPC || error == EDQUOT))
            search->full = default_place(i);
    }
    return false;
}

enum status live_place_find(const char *live_dir, struct place_search *search)
{
    /* Root may write where no one else has room, so `use` has the last word. */
    uint64_t least = search->use ? 0 : 1;
    search->full = "";
    if (*live_dir)
        return try_place(live_dir, least, search) ? STATUS_SYSTEM : STATUS_OK;
    if (try_defaults(AMPLE_BYTES, search) || try_defaults(least, search))
        return STATUS_OK;
    if (!*search->full)
        return STATUS_SYSTEM;
    return status_fail(STATUS_SYSTEM, "%s is full, and no other local folder can be used",
                       search->full);
}

enum status live_place_make(const char *live_dir, char folder[PATH_MAX])
{
    return live_place_find(live_dir, &(struct place_search){.folder = folder});
}

void live_place_visit(const char *live_dir, void (*visit)(const char *folder, void *context),
                      void *context)
{
    char folder[PATH_MAX];
    if (!*live_dir)
        live_place_each(live_dir, visit, context);
    else if (name_private_folder(live_dir, folder) == STATUS_OK && access(folder, F_OK) == 0)
        visit(folder, context);
}

void live_place_each(const char *live_dir, void (*visit)(const char *folder, void *context),
                     void *context)
{
    char folders[DEFAULT_PLACES + 1][PATH_MAX];
    int count = 0;
    for (int i = -1; i < DEFAULT_PLACES; i++) {
        char *folder = folders[count];
        bool fresh = name_private_folder(i < 0 ? live_dir : default_place(i), folder) == STATUS_OK;
        for (int earlier = 0; fresh && earlier < count; earlier++)
            fresh = strcmp(folders[earlier], folder) != 0;
        if (fresh && access(folder, F_OK) == 0) {
            visit(folder, context);
            count++;
        }
    }
}

int live_place_open(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) {
        status_fail(STATUS_SYSTEM, "%s: %s", folder,
                    errno == ENOTDIR ? "it is a link or a file, not a folder" : strerror(errno));
        return -1;
    }
    struct stat facts;
    if (fstat(descriptor, &facts) == 0 && facts.st_uid == geteuid() &&
        (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0)
        return descriptor;
    close(descriptor);
    status_fail(STATUS_SYSTEM, "%s is not private to this user", folder);
    return -1;
}
