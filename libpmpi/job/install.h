/* Where this copy of pmpiprof is installed. An install can be moved. */
#pragma once

#include "core/install_library.h"

#include <limits.h>

/* Call it when the library is loaded: its name may be relative, or go through a descriptor. Any
 * other name is resolved on first use. Returns a name that will last. */
const char *install_locate(void);

/* Empty if the install cannot be found. */
void install_program(const char *name, char path[PATH_MAX]);
