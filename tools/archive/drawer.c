#include "tools/archive/drawer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { FOLDER_FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC, BLOCK_BYTES = 1 << 20 };

/* The folder has its permissions from its first moment, so another user's job can follow at once.
 */
static bool descend(struct drawer *drawer, const char *name, mode_t mode)
{
    mode_t mask = umask(0);
    mkdirat(drawer->descriptor, name, mode);
    umask(mask);
    int below = openat(drawer->descriptor, name, FOLDER_FLAGS | O_NOFOLLOW);
    if (below < 0)
        return false;
    close(drawer->descriptor);
    drawer->descriptor = below;
    char *path = g_build_filename(drawer->path, name, NULL);
    g_free(drawer->path);
    drawer->path = path;
    return true;
}

static enum status open_to_depth(struct drawer *drawer, const char *archive, char **names,
                                 size_t depth)
{
    drawer->path = g_strdup(archive);
    drawer->descriptor = open(archive, FOLDER_FLAGS);
    struct stat top;
    if (drawer->descriptor < 0 || fstat(drawer->descriptor, &top) != 0)
        return status_fail(STATUS_SYSTEM, "cannot open the archive %s: %s", archive,
                           g_strerror(errno));
    drawer->group = top.st_mode & S_ISGID ? top.st_gid : getegid();
    for (size_t i = 0; i < depth; i++)
        if (!descend(drawer, names[i], (top.st_mode & ALLPERMS) | S_IRWXU))
            break;
    if (faccessat(drawer->descriptor, ".", W_OK | X_OK, 0) != 0)
        return status_fail(STATUS_SYSTEM, "cannot write to the archive %s: %s", archive,
                           g_strerror(errno));
    return STATUS_OK;
}

enum status drawer_open(struct drawer *drawer, const char *archive, GDateTime *date)
{
    g_autofree char *day = g_date_time_format(date, "%Y/%m/%d");
    g_auto(GStrv) names = g_strsplit(day, "/", 0);
    for (size_t depth = g_strv_length(names);; depth--) {
        enum status status = open_to_depth(drawer, archive, names, depth);
        if (!status || depth == 0)
            return status;
        drawer_close(drawer);
    }
}

void drawer_close(struct drawer *drawer)
{
    if (drawer->descriptor >= 0)
        close(drawer->descriptor);
    drawer->descriptor = -1;
    g_free(drawer->path);
    drawer->path = NULL;
}

enum owner { OWNER_NONE, OWNER_USER, OWNER_OTHER };

static enum owner owner_of(const struct drawer *drawer, const char *name)
{
    struct stat file;
    if (fstatat(drawer->descriptor, name, &file, AT_SYMLINK_NOFOLLOW) != 0)
        return OWNER_NONE;
    return S_ISREG(file.st_mode) && file.st_uid == geteuid() ? OWNER_USER : OWNER_OTHER;
}

char *drawer_choose_name(const struct drawer *drawer, const char *stem, bool *exists)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *name = number == 1 ? g_strconcat(stem, ".h5", NULL)
                                            : g_strdup_printf("%s-%u.h5", stem, number);
        enum owner owner = owner_of(drawer, name);
        *exists = owner == OWNER_USER;
        if (owner != OWNER_OTHER)
            return g_steal_pointer(&name);
    }
}

/* Sets errno on failure. */
static bool copy_bytes(int from, int to)
{
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    ssize_t size;
    while ((size = read(from, block, BLOCK_BYTES)) > 0)
        for (ssize_t done = 0, step; done < size; done += step)
            if ((step = write(to, block + done, (size_t)(size - done))) < 0)
                return false;
    return size == 0;
}

/* A day's folder may be another user's, and hand down that user's group or access list. */
static bool let_read(int file, gid_t group, mode_t mode)
{
    struct stat about;
    if (fstat(file, &about) != 0)
        return false;
    bool has_no_list =
        fremovexattr(file, "system.posix_acl_access") == 0 || errno == ENODATA || errno == ENOTSUP;
    bool as_meant = mode & S_IROTH || (about.st_gid == group && has_no_list);
    return fchmod(file, as_meant ? mode : mode & S_IRWXU) == 0;
}

/* Returns 0, or the cause of the failure. A file server may report a full disk only on closing. */
static int write_draft(const struct drawer *drawer, const char *draft, int from, mode_t mode)
{
    int to = openat(drawer->descriptor, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    S_IRUSR | S_IWUSR);
    if (to < 0)
        return errno;
    int cause =
        copy_bytes(from, to) && let_read(to, drawer->group, mode) && fsync(to) == 0 ? 0 : errno;
    return close(to) == 0 || cause ? cause : errno;
}

enum status drawer_put(const struct drawer *drawer, const char *name, const char *source,
                       mode_t mode)
{
    int from = open(source, O_RDONLY | O_CLOEXEC), folder = drawer->descriptor;
    if (from < 0)
        return status_fail(STATUS_SYSTEM, "%s: %s", source, g_strerror(errno));
    g_autofree char *draft = g_strdup_printf("%s.%08x.part", name, g_random_int());
    int cause = write_draft(drawer, draft, from, mode);
    close(from);
    if (!cause && renameat(folder, draft, folder, name) == 0)
        return STATUS_OK;
    cause = cause ? cause : errno;
    unlinkat(folder, draft, 0);
    return status_fail(STATUS_SYSTEM, "cannot write to %s: %s", drawer->path, g_strerror(cause));
}
