/* Opens a library that is needed only when the user asks for what it does. */
#pragma once

#include "core/status.h"

#include <stdbool.h>

struct import {
    const char *name;
    void *function; /* the address of a pointer to a function */
};

/* Sets `*pointer` to the address of `name`, if this scope of dlsym's has it. */
bool loader_import(void *scope, const char *name, void *pointer);

/* In local scope, so that none of its symbols replaces one of the program's: libunwind's would
 * replace the unwinder of the C++ runtime. `imports` ends with an empty one. A null `path` stands
 * for what the program has loaded. */
enum status loader_open(const char *path, const struct import *imports);
