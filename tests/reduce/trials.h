#pragma once

#include "reduce/pmpi.h"

#include <dlfcn.h>

/* Unlike the profiler, these programs are linked to MPI, and may name any of its handles. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)(void *)&(global))

/* Runs one trial for each argument, on all ranks. It first sets `*id` and `*size`. */
static inline int run_trials(int argc, char **argv, void (*run_trial)(const char *, MPI_Comm),
                             int *id, int *size)
{
    MPI_Comm comm;
    if (!pmpi_bind(RTLD_DEFAULT))
        return 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm, id);
    MPI_Comm_size(comm, size);
    for (int i = 1; i < argc; i++)
        run_trial(argv[i], comm);
    MPI_Comm_free(&comm);
    MPI_Finalize();
    return 0;
}
