#include "libpmpi/interpose/table.h"

#include "core/profile/kinds.h"
#include "libpmpi/generated/rows.h"
#include "libpmpi/interpose/lookup.h"

#include <errno.h>
#include <gnu/lib-names.h>
#include <stddef.h>

const struct home homes[] = {
    [HOME_LIBC] = {LIBC_SO, NULL}, [HOME_GOMP] = {"libgomp.so.1", NULL}, MPI_HOMES};

#define LIBC_ROW(name) {#name, HOME_LIBC, false, 0},
#define GOMP_ROW(name) {#name, HOME_GOMP, false, 0},
#define HOOK_ROW(name) {#name, NO_HOME, false, 0},

const struct interposed interposed[ROW_COUNT] = {LIBC_NAMES(LIBC_ROW) GOMP_NAMES(GOMP_ROW)
                                                     HOOK_NAMES(HOOK_ROW) MPI_ROWS};

any_function *next_functions[ROW_COUNT];

any_function *next_function(unsigned row)
{
    any_function *next = __atomic_load_n(&next_functions[row], __ATOMIC_RELAXED);
    if (next)
        return next;
    int saved_errno = errno;
    next = lookup_function(AFTER_PROFILER, interposed[row].name);
    /* There is none after the profiler if libc was loaded first. */
    if (!next)
        next = lookup_function(lookup_load_home(row, RTLD_NOLOAD), interposed[row].name);
    __atomic_store_n(&next_functions[row], next, __ATOMIC_RELAXED);
    errno = saved_errno;
    return next;
}

/* So that dlsym never runs in a signal handler. */
__attribute__((constructor)) static void find_those_of_libc(void)
{
    for (unsigned row = 0; interposed[row].home == HOME_LIBC; row++)
        next_function(row);
}
