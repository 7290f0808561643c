/* What differs between MPI's Fortran libraries, as the one that is loaded has it. A Fortran wrapper
 * forwards to Fortran, because MPI_IN_PLACE and its like are addresses private to each binding. */
#pragma once

#include "reduce/pmpi.h"

/* The count of a partitioned call. MPICH reads a default integer, except with mpi_f08. */
#ifdef MPICH_NUMVERSION
typedef MPI_Fint mpif_count;
#else
typedef MPI_Count mpif_count;
#endif

/* The addresses that stand for the constants of the same names. */
struct sentinels {
    const void *_Atomic in_place, *_Atomic status_ignore, *_Atomic statuses_ignore;
};

/* Of mpif.h and `use mpi`, and of `use mpi_f08`. */
extern struct sentinels mpif_sentinels, f08_sentinels;

typedef void *symbol_finder(void *scope, const char *name);

/* Sets them, before the first call to a Fortran library in `scope`. static/route.c lists the names
 * that `find` is asked for. */
void fortran_learn_constants(symbol_finder *find, void *scope);

/* The parameters between a function's requests and its statuses. */
enum index_shape { INDEX_ALONE, INDEX_AND_FLAG, COUNT_AND_INDICES };

/* The index that a function such as MPI_Waitany gives for the first request: 1, unless the library
 * gets it wrong, as MPICH 4.0 does with mpi_f08. `row` is the function's, and `result` that of a
 * call to it. Keeps errno. */
int fortran_first_index(unsigned row, enum index_shape shape, int result);

/* The data of a buffer that is passed as a descriptor, which starts with its address. */
static inline const void *fortran_described(const void *descriptor)
{
    return *(const void *const *)descriptor;
}
