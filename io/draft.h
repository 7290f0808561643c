/* A file is written under a temporary name, and then renamed, so that it is whole or absent. */
#pragma once

#include <limits.h>

/* Makes PATH.XXXXXX.tmp and opens it for reading and writing. Returns the descriptor, or -1 with
 * errno set. Either way the caller frees `*name`. */
int draft_create(const char *path, char **name);

/* From now on, the latest draft's name is also kept in `name`. If that is shared memory, another
 * process can remove the draft after this one is killed. */
void draft_watch(char name[PATH_MAX]);
