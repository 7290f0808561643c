/* Turns module and offset into function, file and line. */
#pragma once

#include "core/profile/profile.h"

/* Fills in the profile's sites, with their inlined functions, from the binaries on this host. A
 * site that has a function or a file already stays as it is. So do those of a module that is gone
 * or was rebuilt, which adds a warning. Names the nodes that have a site and no name, and demangles
 * those of kernels, after which they can no longer be found by identity. Calls to a device's
 * runtime lose that runtime's frames. Uses no network. */
enum status symbols_resolve(struct profile *profile);
