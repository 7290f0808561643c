/* The launcher's part in --instrument. Both read the settings from the environment. */
#pragma once

#include "core/status.h"

#include <stdbool.h>

/* Fails unless this build can patch functions, and the patterns can be read. */
enum status functions_check(void);

/* Prints what would be patched in a program, in its libraries, and in the plugins that follow it in
 * `files`. Nothing is run. `*all_found` says whether each pattern matched. */
enum status functions_list(char **files, bool *all_found);
