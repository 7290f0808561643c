/* Bounds how many names of the program's files a process keeps. */
#pragma once

#include "core/live/format.h"

enum { EXACT_FILE_NAMES = 64, FILE_NAME_PATTERNS = 32 };

#define OTHER_FILES "(other files)"

/* It starts zeroed. */
struct file_names {
    uint64_t hashes[EXACT_FILE_NAMES + FILE_NAME_PATTERNS];
    unsigned count;
};

/* The name to keep. The first ones stay as they are. In later ones a `*` takes the place of each
 * number, so that a series of files has one name; and past those all are OTHER_FILES. It may change
 * `name`, and return it. Safe in a signal handler, but not thread-safe. */
const char *file_names_bound(struct file_names *names, char *name);
