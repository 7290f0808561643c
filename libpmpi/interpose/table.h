/* The one table of the functions that the library defines in another library's stead. A wrapper
 * passes its call on to the next definition of its name:
 *
 *     EXPORT int dlclose(void *handle) { return NEXT(dlclose)(handle); }
 *
 * A new name also needs a line in exports.map. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In strict ISO C, glibc's `signal` is __sysv_signal. */
#define LIBC_NAMES(EACH)  \
    EACH(pthread_create)  \
    EACH(dlclose)         \
    EACH(makecontext)     \
    EACH(longjmp)         \
    EACH(_longjmp)        \
    EACH(siglongjmp)      \
    EACH(__longjmp_chk)   \
    EACH(sigaction)       \
    EACH(__sigaction)     \
    EACH(bsd_signal)      \
    EACH(ssignal)         \
    EACH(sysv_signal)     \
    EACH(sigset)          \
    EACH(sigignore)       \
    EACH(siginterrupt)    \
    EACH(sigaltstack)     \
    EACH(sigprocmask)     \
    EACH(pthread_sigmask) \
    EACH(sighold)         \
    EACH(sigrelse)        \
    EACH(sigpending)      \
    EACH(sigsuspend)      \
    EACH(sigtimedwait)    \
    EACH(sigwaitinfo)     \
    EACH(sigwait)         \
    EACH(signal)          \
    EACH(__sysv_signal)

#define GOMP_NAMES(EACH)                          \
    EACH(GOMP_parallel)                           \
    EACH(GOMP_parallel_start)                     \
    EACH(GOMP_parallel_end)                       \
    EACH(GOMP_parallel_sections_start)            \
    EACH(GOMP_parallel_loop_static_start)         \
    EACH(GOMP_parallel_loop_dynamic_start)        \
    EACH(GOMP_parallel_loop_guided_start)         \
    EACH(GOMP_parallel_loop_runtime_start)        \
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

/* Hooks, which any tool may define and none need. */
#define HOOK_NAMES(EACH) EACH(ompt_start_tool)

#define ROW_OF(name) ROW_##name,
/* The generator adds MPI's rows, and ROW_COUNT, in generated/rows.h. */
enum { LIBC_NAMES(ROW_OF) GOMP_NAMES(ROW_OF) HOOK_NAMES(ROW_OF) FIRST_MPI_ROW };

/* The library that defines a name, unless the program has chosen another. */
enum { NO_HOME, HOME_LIBC, HOME_GOMP, HOME_MPI /* Fortran's follow */ };

struct home {
    const char *soname;
    const char *path; /* where it was when the profiler was built; may be null */
};

enum { INTERPOSED_NAME_SIZE = 60 };

/* It holds no pointer, so that a process which never calls MPI never touches the table. */
struct interposed {
    char name[INTERPOSED_NAME_SIZE];
    uint8_t home;
    bool is_alias;    /* another spelling of the row above, with the same wrapper */
    uint16_t classes; /* of an MPI function: see enum call_class */
};

typedef void any_function(void);

static inline any_function *as_function(void *address)
{
    return (any_function *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

extern const struct home homes[];
extern const struct interposed interposed[];

/* By row, the next definition, once it is known. */
extern any_function *next_functions[] __attribute__((visibility("hidden")));

/* For libc's names and the hooks, which are the same for all callers. Null for a hook that no one
 * else defines. Keeps errno. For libc's it is safe in a signal handler. */
any_function *next_function(unsigned row);
#define NEXT(name) ((__typeof__(name) *)next_function(ROW_##name))
