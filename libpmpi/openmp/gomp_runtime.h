/* Finds the OpenMP runtime that a piece of code would have called without the profiler. A process
 * may hold several, as Python's modules do, and on the wrong one every thread does all the work. */
#pragma once

#include "libpmpi/interpose/table.h"

#define GOMP_FIELD(name) any_function *name; // NOLINT(bugprone-macro-parentheses): a declaration
struct gomp_runtime {
    GOMP_NAMES(GOMP_FIELD)
};

/* Only the first call for a library waits for a dlopen in progress. Keeps errno. */
struct gomp_runtime gomp_runtime_of(const void *code);
