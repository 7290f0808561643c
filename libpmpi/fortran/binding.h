/* Reaches MPI's own Fortran library. A Fortran wrapper forwards to Fortran, because MPI_IN_PLACE
 * and its like are addresses private to each binding.
 *
 * The profiler is not linked to that library, which C programs do not need, and a Fortran program
 * that is linked to the profiler may have lost it to --as-needed. So it is opened on first use. */
#pragma once

#include "libpmpi/calls/status.h"

#include <stdatomic.h>

// NOLINTNEXTLINE(misc-redundant-expression): only with the usual MPI
_Static_assert(sizeof(MPI_Fint) == sizeof(int),
               "This MPI has wide Fortran integers. Configure with -DPMPIPROF_FORTRAN=OFF.");

/* The index that MPI_Waitany and its like give for the first request. MPICH 4.0 gets it wrong. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION / 100000 == 400
enum { MPIF_FIRST_INDEX = 1, F08_FIRST_INDEX = 0 };
#else
enum { MPIF_FIRST_INDEX = 1, F08_FIRST_INDEX = 1 };
#endif

/* The count of a partitioned call. MPICH reads a default integer, except with mpi_f08. */
#ifdef MPICH_NUMVERSION
typedef MPI_Fint mpif_count;
#else
typedef MPI_Count mpif_count;
#endif

typedef void fortran_function(void);

struct fortran_library {
    const char *soname;
    const char *path; /* where it was when the profiler was built */
};

/* The addresses that stand for the constants of the same names. */
struct sentinels {
    const void *_Atomic in_place, *_Atomic status_ignore, *_Atomic statuses_ignore;
};

/* Of mpif.h and `use mpi`, and of `use mpi_f08`. Set once any function has been found. */
extern struct sentinels mpif_sentinels, f08_sentinels;

fortran_function *fortran_look_up(const struct fortran_library *library, const char *name);

/* The library's function of this name, which is kept in `*found`. If there is none, the process
 * ends as it would for any missing symbol: the call cannot be made. Keeps errno. */
static inline fortran_function *fortran_find(fortran_function *_Atomic *found,
                                             const struct fortran_library *library,
                                             const char *name)
{
    fortran_function *function = atomic_load_explicit(found, memory_order_acquire);
    if (UNLIKELY(!function))
        *found = function = fortran_look_up(library, name);
    return function;
}

/* The data of a buffer that is passed as a descriptor, which starts with its address. */
static inline const void *fortran_described(const void *descriptor)
{
    return *(const void *const *)descriptor;
}
