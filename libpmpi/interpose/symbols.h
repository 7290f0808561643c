/* Reads what loaded modules define, from their own tables. Unlike dlsym, this does not wait for
 * another thread's dlopen, run a constructor, or touch what dlerror() would say. */
#pragma once

#include "core/loaded.h"

/* The module's own definition, in its default version; or null. */
void *symbols_find(struct loaded module, const char *name);

/* Its size in bytes, or 0. */
size_t symbols_size(struct loaded module, const char *name);

/* The first definition in the module or in what it needs, in the dynamic linker's order, apart from
 * the profiler's. It takes 10 KiB of stack. */
void *symbols_find_from(struct loaded module, const char *name);

/* The first module, apart from the profiler, that defines the name. */
struct loaded symbols_first_definer(const char *name);
