/* The executable and libraries of this process, as the dynamic linker lists them. */
#pragma once

#include "core/live/format.h"
#include "core/loaded.h"

/* The record for the return address `address`, called from the site `caller` or 0, found or added.
 * It is the same wherever its module is loaded. Returns 0 if there is no room. Keeps errno. */
live_ref modules_add_site(uintptr_t address, live_ref caller);

/* Whether such a site, or one of its callers, is in code that may be unloaded. */
bool modules_site_is_in_plugin(live_ref site);

/* The executable is an interpreter. It is recorded as a library, since its scripts are the program.
 */
void modules_note_interpreter(void);

/* Marks the modules without a build ID whose files have been replaced: see MODULE_GONE. */
void modules_check_files(void);

/* The record of a module, found or added, and a new one for a site. Both need the store's lock
 * held, are safe in a signal handler, and return 0 if there is no room. */
live_ref modules_record(const char *path, struct loaded module);
live_ref modules_record_site(live_ref module, uint64_t offset, live_ref caller);

/* By the name of the library's file. */
bool modules_name_is_profiler(const char *name);

/* Whether the call that returns to `address` is one that MPI, or the profiler, makes for itself. */
bool modules_call_is_internal(uintptr_t address);
