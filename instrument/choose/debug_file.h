/* Finds the file that holds the symbols which were stripped from a program or library. */
#pragma once

#include "instrument/choose/binary.h"

/* Looks where debuggers do, by build id and by .gnu_debuglink, and takes only a file of the same
 * build. `path` is that of `binary`. Gives none if there is no such file. */
struct binary debug_file_open(struct binary binary, const char *path);
