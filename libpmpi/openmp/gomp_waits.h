/* Stand-ins for the functions of libgomp in which a thread may wait, or that hand out tasks. They
 * are not exported: see gomp_imports.h. A process may hold several copies of libgomp, and each has
 * its own set, so that a call never goes to another one. */
#pragma once

#include "libpmpi/interpose/table.h"

typedef void (*body_function)(void *);
typedef void (*copy_function)(void *, void *);

#define GOMP_TASKLOOP(type)                                                         \
    (body_function body, void *data, copy_function copy, long size, long alignment, \
     unsigned flags, unsigned long tasks, int priority, type from, type to, type step)

/* Each has its result, its name and its parameters. Older compilers pass fewer to GOMP_task, whose
 * flags say which are there. */
#define GOMP_WAITS(EACH, copy_number)                                                      \
    EACH(copy_number, void, GOMP_barrier, (void))                                          \
    EACH(copy_number, void, GOMP_loop_end, (void))                                         \
    EACH(copy_number, void, GOMP_sections_end, (void))                                     \
    EACH(copy_number, bool, GOMP_barrier_cancel, (void))                                   \
    EACH(copy_number, bool, GOMP_loop_end_cancel, (void))                                  \
    EACH(copy_number, bool, GOMP_sections_end_cancel, (void))                              \
    EACH(copy_number, void *, GOMP_single_copy_start, (void))                              \
    EACH(copy_number, void, GOMP_workshare_task_reduction_unregister, (bool cancelled))    \
    EACH(copy_number, void, GOMP_critical_start, (void))                                   \
    EACH(copy_number, void, GOMP_critical_name_start, (void *name))                        \
    EACH(copy_number, void, GOMP_atomic_start, (void))                                     \
    EACH(copy_number, void, GOMP_ordered_start, (void))                                    \
    EACH(copy_number, void, omp_set_lock, (void *lock))                                    \
    EACH(copy_number, void, omp_set_lock_, (void *lock))                                   \
    EACH(copy_number, void, omp_set_nest_lock, (void *lock))                               \
    EACH(copy_number, void, omp_set_nest_lock_, (void *lock))                              \
    EACH(copy_number, void, GOMP_task,                                                     \
         (body_function body, void *data, copy_function copy, long size, long alignment,   \
          bool is_deferrable, unsigned flags, void **depends, int priority, void *detach)) \
    EACH(copy_number, void, GOMP_taskloop, GOMP_TASKLOOP(long))                            \
    EACH(copy_number, void, GOMP_taskloop_ull, GOMP_TASKLOOP(unsigned long long))

/* Those that the profiler only calls. */
#define GOMP_QUERIES(EACH, copy_number)                      \
    EACH(copy_number, int, omp_get_thread_num, (void))       \
    EACH(copy_number, int, omp_get_num_threads, (void))      \
    EACH(copy_number, int, omp_get_max_threads, (void))      \
    EACH(copy_number, int, omp_test_lock, (void *lock))      \
    EACH(copy_number, int, omp_test_lock_, (void *lock))     \
    EACH(copy_number, int, omp_test_nest_lock, (void *lock)) \
    EACH(copy_number, int, omp_test_nest_lock_, (void *lock))

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define GOMP_CALL(copy_number, result, name, parameters) result(*name) parameters;
struct gomp_calls {
    GOMP_WAITS(GOMP_CALL, )
    GOMP_QUERIES(GOMP_CALL, )
};

enum { GOMP_COPIES = 4 };

/* By copy. A stand-in passes its call to the function of its name in `gomp_real`. */
extern struct gomp_calls gomp_real[GOMP_COPIES];
extern const struct gomp_calls *const gomp_stand_ins[GOMP_COPIES];
