/* Prepares this process's variables for the program that replaces it. */
#pragma once

#include "tools/launcher/options.h"

/* Turns the flags into their variables. */
enum status environment_pass_flags(const struct options *options);

/* Puts the library with this full path first in LD_PRELOAD, in place of any other build. It may
 * leave a descriptor open. */
enum status environment_preload(const char *path);

/* Lets a program built with AddressSanitizer start behind a preloaded library. */
enum status environment_allow_asan(void);
