/* The MPI at run time may be newer than the one that the profiler was built for. */
#pragma once

/* Warns if the program can call a C function of that MPI's for which there is no wrapper. `version`
 * is that MPI's; if it is the same, no module is read. */
void newer_functions_warn(const char *version);
