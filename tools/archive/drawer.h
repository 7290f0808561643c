/* Puts a file into an archive that many users share. It takes no lock, follows no link inside the
 * archive, and touches no file of another user's. */
#pragma once

#include "core/status.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* The folder of one day. */
struct drawer {
    int descriptor;
    char *path;
    gid_t group; /* the only one that may be let read a file */
};

/* Opens ARCHIVE/YYYY/MM/DD, and makes what is missing below `archive` with the permissions of that.
 * Where something else is in the way, it settles for the folder above. Close it in any case. */
enum status drawer_open(struct drawer *drawer, const char *archive, GDateTime *date);
void drawer_close(struct drawer *drawer);

/* The name for the user's file: STEM.h5, or another if someone else has taken that. `*exists` says
 * whether the user has that file already. The caller frees it. */
char *drawer_choose_name(const struct drawer *drawer, const char *stem, bool *exists);

/* Copies `source` there. It gets its name once it is whole and on disk. */
enum status drawer_put(const struct drawer *drawer, const char *name, const char *source,
                       mode_t mode);
