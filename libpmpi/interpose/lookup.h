/* Asks the dynamic linker for definitions other than the profiler's own. A scope is a handle of
 * dlopen's, or AFTER_PROFILER. Nothing here leaves a message for the program's dlerror. */
#pragma once

#include "libpmpi/interpose/table.h"

#include <dlfcn.h>
#include <link.h>

/* The libraries that all code sees, from the one after the profiler on. */
#define AFTER_PROFILER RTLD_NEXT

/* Null if the scope is, if it has no such name, or if the profiler's own comes first in it. */
void *lookup_address(void *scope, const char *name);
any_function *lookup_function(void *scope, const char *name);

/* What `module` would have got for this name without the profiler. `module` may be null. */
void *lookup_for(const struct link_map *module, const char *name);

/* What the program's own code gets for this name, which may be the profiler's. */
void *lookup_first(const char *name);

/* The module at an address, or null. */
const struct link_map *lookup_module(const void *address);
const struct link_map *lookup_own_module(void);

/* The scope of a module that is loaded: itself and what it needs. Null for the executable. Close it
 * with lookup_close(), or the module stays loaded for good. */
void *lookup_open(const struct link_map *module);
void lookup_close(void *scope);

/* Loads the row's home, which a linker drops if the profiler defines all that the program uses. It
 * stays open. Null if it cannot be found. */
void *lookup_load_home(unsigned row, int flags);
