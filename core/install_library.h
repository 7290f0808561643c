/* The file in the install that the profiler's code came from. */
#pragma once

/* Absolute. Empty if it cannot be found, and in the install's own programs. */
const char *install_library(void);
