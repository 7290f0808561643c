#include "tools/launcher/builds.h"

#include "tools/launcher/elf_file.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY "libpmpiprof.so"

static bool is_readable(struct build *build, int length)
{
    return length < (int)sizeof build->path && access(build->path, R_OK) == 0;
}

static bool is_in(const char *folder, const char *name, struct build *build)
{
    char real[PATH_MAX];
    return realpath(folder, real) &&
           is_readable(build, snprintf(build->path, sizeof build->path, "%s/%s", real, name));
}

enum status builds_default(struct build *build)
{
    static struct build found;
    char self[PATH_MAX], folder[PATH_MAX + sizeof PMPIPROF_BIN_TO_LIB];
    if (!*found.path) {
        if (!realpath("/proc/self/exe", self))
            return status_fail(STATUS_SYSTEM, "cannot find its own file through /proc/self/exe: %s",
                               strerror(errno));
        snprintf(folder, sizeof folder, "%s/" PMPIPROF_BIN_TO_LIB, dirname(self));
        if (!is_in(folder, LIBRARY, build))
            return status_fail(STATUS_SYSTEM,
                               "cannot read %s/" LIBRARY
                               ": %s. Move the install as a whole, or link "
                               "to pmpiprof",
                               folder, strerror(errno));
        found = *build;
    }
    *build = found;
    return STATUS_OK;
}

static bool are_same(const struct build *a, const struct build *b)
{
    struct stat first, second;
    return stat(a->path, &first) == 0 && stat(b->path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Debian's packages have the prefixes /usr/lib/pmpiprof/TAG. Changes `folder`. */
static bool is_in_sibling(char *folder, const char *tag, const char *name, struct build *build)
{
    char lib[NAME_MAX + 1], other[2 * PATH_MAX];
    snprintf(lib, sizeof lib, "%s", basename(folder));
    char *family = dirname(dirname(folder));
    snprintf(other, sizeof other, "%s/%s/%s", family, tag, lib);
    return strcmp(basename(family), "pmpiprof") == 0 && is_in(other, name, build);
}

bool builds_find(const struct mpi *mpi, struct build *build)
{
    struct build plain;
    if (builds_default(&plain))
        return false;
    char name[NAME_MAX];
    snprintf(name, sizeof name, LIBRARY "." PMPIPROF_MAJOR "-%s", mpi->tag);
    struct build copy = plain;
    char *folder = dirname(copy.path);
    if (!is_in(folder, name, build))
        return is_in_sibling(folder, mpi->tag, name, build);
    if (are_same(build, &plain))
        *build = plain;
    return true;
}

/* The default comes first. */
static size_t list(struct build builds[1 + MPI_COUNT])
{
    if (builds_default(&builds[0]))
        return 0;
    size_t count = 1;
    for (size_t i = 0; i < MPI_COUNT; i++)
        count += builds_find(&mpis[i], &builds[count]) && !are_same(&builds[count], &builds[0]);
    return count;
}

bool builds_are_several(void)
{
    struct build builds[1 + MPI_COUNT];
    return list(builds) > 1;
}

const char *builds_describe(void)
{
    static char text[(1 + MPI_COUNT) * (BUILD_NOTE_SIZE + sizeof " and ")];
    struct build builds[1 + MPI_COUNT];
    char *end = text;
    for (size_t i = 0, count = list(builds); i < count; i++) {
        struct elf_links links;
        elf_read_links(builds[i].path, &links, NULL, NULL);
        if (i)
            end = stpcpy(end, i + 1 < count ? ", " : " and ");
        end = stpcpy(end, *links.built_for ? links.built_for : "an unknown MPI");
    }
    return end > text ? text : "no MPI";
}
