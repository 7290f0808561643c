/* Where live files are kept: in a folder of this user's own, on a local file system. */
#pragma once

#include "core/status.h"

#include <limits.h>
#include <stdbool.h>

/* Makes, if need be, the private folder under `live_dir`. If that is empty, tries TMPDIR, /tmp and
 * /dev/shm, and takes the first that is not on a network. */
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

/* Whether a process still records into the open file. A writer holds a lock until it dies. */
bool live_file_in_use(int descriptor);
