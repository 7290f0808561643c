#include "io/spool/share_files.h"

#include "io/spool/live_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STAMP_DIGITS = 16 };

static bool name_folder(const char *spool, char path[PATH_MAX])
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s" SHARES_SUFFIX, spool) < PATH_MAX;
}

static bool name_file(struct share_files files, const char *ending, char path[PATH_MAX])
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s" SHARES_SUFFIX "/%0*" PRIx64 ".%s", files.spool,
                    STAMP_DIGITS, files.stamp, ending) < PATH_MAX;
}

static enum status fail_in(struct share_files files)
{
    return status_fail(STATUS_SYSTEM, "%s" SHARES_SUFFIX ": %s", files.spool, strerror(errno));
}

enum status share_files_path(struct share_files files, uint32_t share, enum share_file kind,
                             char path[PATH_MAX])
{
    char ending[32];
    snprintf(ending, sizeof ending, "%" PRIu32 ".%s", share,
             kind == SHARE_RANKS ? "ranks" : "chunks");
    return name_file(files, ending, path) ? STATUS_OK : fail_in(files);
}

bool share_files_has(struct share_files files, uint32_t share, enum share_file kind)
{
    char path[PATH_MAX];
    return !share_files_path(files, share, kind, path) && access(path, F_OK) == 0;
}

enum status share_files_mark(struct share_files files)
{
    char path[PATH_MAX];
    if (!name_folder(files.spool, path) || (mkdir(path, 0777) != 0 && errno != EEXIST) ||
        !name_file(files, "mark", path))
        return fail_in(files);
    int mark = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    return mark >= 0 && close(mark) == 0 ? STATUS_OK : fail_in(files);
}

enum status share_files_find_mark(struct share_files files)
{
    char path[PATH_MAX];
    return name_file(files, "mark", path) && access(path, F_OK) == 0 ? STATUS_OK : fail_in(files);
}

bool share_files_exist(const char *spool)
{
    char path[PATH_MAX];
    return name_folder(spool, path) && access(path, F_OK) == 0;
}

void share_files_remove(const char *spool)
{
    char path[PATH_MAX];
    int folder =
        name_folder(spool, path) ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (folder < 0)
        return;
    DIR *listing = listing_start(folder);
    for (const char *name; (name = listing_next(listing));)
        if (strspn(name, "0123456789abcdef") == STAMP_DIGITS && name[STAMP_DIGITS] == '.')
            unlinkat(folder, name, 0);
    close(folder);
    rmdir(path);
}
