/* Another PMPI tool. It counts what it sees, and has rank 0 print the job's totals. With
 * -DBY_LOOKUP it finds PMPI's functions itself, and with -DBY_NEXT the next MPI function. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>

#if defined(BY_LOOKUP)
#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, "P" #name))
#elif defined(BY_NEXT)
#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))
#else
#define REAL(name) P##name
#endif

static struct {
    int inits, waits, barriers;
} seen;

int MPI_Init(int *argc, char ***argv)
{
    int result = REAL(MPI_Init)(argc, argv);
    seen.inits++;
    return result;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    seen.waits++;
    return REAL(MPI_Wait)(request, status);
}

int MPI_Barrier(MPI_Comm comm)
{
    int result = REAL(MPI_Barrier)(comm);
    seen.barriers++;
    return result;
}

int MPI_Pcontrol(const int level, ...)
{
    va_list rest;
    va_start(rest, level);
    const char *name = va_arg(rest, const char *);
    va_end(rest);
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("tool: level %d is %s\n", level, name);
    return MPI_SUCCESS;
}

int MPI_Finalize(void)
{
    int rank, totals[3];
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Reduce(&seen, totals, 3, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("tool: %d inits, %d waits, %d barriers\n", totals[0], totals[1], totals[2]);
    return REAL(MPI_Finalize)();
}
