#pragma once

/* Prints `pmpiprof --help` to standard output. */
void help_print(void);
