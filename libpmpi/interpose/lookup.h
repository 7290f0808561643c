/* Asks the dynamic linker for definitions other than the profiler's own. A scope is a handle of
 * dlopen's, or AFTER_PROFILER. Nothing here leaves a message for the program's dlerror. */
#pragma once

#include "core/loaded.h"
#include "libpmpi/interpose/table.h"

#include <dlfcn.h>

/* The libraries that all code sees, from the one after the profiler on. */
#define AFTER_PROFILER RTLD_NEXT

/* Null if the scope is, if it has no such name, or if the profiler's own comes first in it. */
void *lookup_address(void *scope, const char *name);
any_function *lookup_function(void *scope, const char *name);

/* What the program's own code gets for this name, which may be the profiler's. */
void *lookup_first(const char *name);

/* That, or else the one in `scope`: as a library binds a variable of its own. */
void *lookup_shared(void *scope, const char *name);

/* The scope of a module: itself and what it needs. Null for the executable. The module stays loaded
 * until lookup_close(). */
void *lookup_open(struct loaded module);
void lookup_close(void *scope);

/* Loads the row's home, which a linker drops if the profiler defines all that the program uses.
 * Null if it cannot be found. */
void *lookup_load_home(unsigned row, int flags);
