/* Prepares this process's variables for the program that replaces it. */
#pragma once

#include "tools/launcher/options.h"

/* Turns the flags into their variables. */
enum status environment_pass_flags(const struct options *options);

/* Puts the library of this install first in LD_PRELOAD. It may leave a descriptor open. */
enum status environment_preload(void);

/* Lets a program built with AddressSanitizer start behind a preloaded library. */
enum status environment_allow_asan(void);
