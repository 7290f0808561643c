/* Where live files are kept: in a folder of this user's own, on a local file system. */
#pragma once

#include "core/status.h"

#include <limits.h>
#include <stdbool.h>

struct place_search {
    char *folder; /* receives the private folder; PATH_MAX bytes */
    /* May be null. Starts to use a folder, or returns an errno so that the next is tried. */
    int (*use)(const char *folder);
    const char *full; /* receives the first place that was passed over for lack of room, or "" */
};

/* Makes, if need be, the private folder under `live_dir`. If that is empty, tries TMPDIR, /tmp and
 * /dev/shm, and takes the first that is not on a network and has 16 MiB free; failing that, the
 * first with any room. */
enum status live_place_find(const char *live_dir, struct place_search *search);

/* The same, for the folder alone. */
enum status live_place_make(const char *live_dir, char folder[PATH_MAX]);

/* Calls `visit` for each private folder that exists under `live_dir` (which may be empty), TMPDIR,
 * /tmp and /dev/shm, once each. */
void live_place_each(const char *live_dir, void (*visit)(const char *folder, void *context),
                     void *context);

/* The same, but only under `live_dir` unless that is empty. */
void live_place_visit(const char *live_dir, void (*visit)(const char *folder, void *context),
                      void *context);

/* Opens a private folder. Refuses a link, and a folder that another user owns or can enter.
 * Returns a descriptor, or -1 with a status message. */
int live_place_open(const char *folder);
