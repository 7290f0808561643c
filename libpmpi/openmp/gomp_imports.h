/* Points the modules that use libgomp at the stand-ins of gomp_waits.h, in their relocations.
 *
 * To export those names would be simpler, and would not be safe. A barrier has no argument that
 * shows its runtime, a tail call hides its caller, and a lock routine has two versions whose locks
 * differ in size. A relocation is changed only where it is known which function it leads to. */
#pragma once

#include "libpmpi/openmp/gomp_waits.h"

/* For a region whose body is at `code`, on the runtime that has the function `entry`. Redirects
 * that module, and those that came with the executable. Returns the runtime's functions; or null if
 * the region's waits cannot be seen, or if the runtime `has_ompt` and reports them itself. It waits
 * for no dlopen, and keeps errno. */
const struct gomp_calls *gomp_imports_follow(const void *code, any_function *entry, bool *has_ompt);
