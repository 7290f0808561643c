/* What the linker has bound for libpmpiprof.a. The generator writes the definitions. */
#pragma once

#include "libpmpi/interpose/table.h"

/* By row, MPI's profiling twin of each C function. */
extern any_function *const direct_c_twins[];

/* The same for Fortran. It is in the archive's member with the Fortran wrappers, and so is null in
 * a program that the linker has not given those. */
extern any_function *const direct_fortran_twins[] __attribute__((weak));

/* Each Fortran function that has a wrapper, whoever defines it; null if it is not linked in. */
extern any_function *const direct_fortran_functions[];
extern const unsigned direct_fortran_count;
