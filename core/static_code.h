/* Where the profiler's code lies in a program that holds libpmpiprof.a. The file that holds some
 * code then no longer tells the program from the profiler or from MPI. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether this copy of the profiler is the static one. If not, all below are false. */
bool static_code_is_linked(void);

bool static_code_holds(uintptr_t address);

/* The part of it that calls MPI on the program's behalf. */
bool static_code_is_wrapper(uintptr_t address);
