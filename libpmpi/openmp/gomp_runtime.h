/* Finds the OpenMP runtime that a piece of code would have called without the profiler. A process
 * may hold several, as Python's modules do, and on the wrong one every thread does all the work. */
#pragma once

#define GOMP_ENTRIES(EACH)                        \
    EACH(GOMP_parallel)                           \
    EACH(GOMP_parallel_reductions)                \
    EACH(GOMP_parallel_sections)                  \
    EACH(GOMP_parallel_loop_static)               \
    EACH(GOMP_parallel_loop_dynamic)              \
    EACH(GOMP_parallel_loop_guided)               \
    EACH(GOMP_parallel_loop_nonmonotonic_dynamic) \
    EACH(GOMP_parallel_loop_nonmonotonic_guided)  \
    EACH(GOMP_parallel_loop_runtime)              \
    EACH(GOMP_parallel_loop_nonmonotonic_runtime) \
    EACH(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

#define GOMP_FIELD(name) void *name; // NOLINT(bugprone-macro-parentheses): a declaration
struct gomp_runtime {
    GOMP_ENTRIES(GOMP_FIELD)
};

/* Only the first call for a library waits for a dlopen in progress. Keeps errno. */
struct gomp_runtime gomp_runtime_of(const void *code);
