/* Opens a library that is needed only when the user asks for what it does. */
#pragma once

#include "core/status.h"

struct import {
    const char *name;
    void *function; /* the address of a pointer to a function */
};

/* In local scope, so that none of its symbols replaces one of the program's: libunwind's would
 * replace the unwinder of the C++ runtime. `imports` ends with an empty one. */
enum status loader_open(const char *path, const struct import *imports);
