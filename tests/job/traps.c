/* Comes after the profiler. Has every floating-point trap on for the profiler's callback in
 * MPI_Finalize, and prints the traps and flags that it leaves. */
#include <fenv.h>
#include <mpi.h>
#include <stdio.h>

/* MPI's own arithmetic is not in question. */
static int turn_traps(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)context;
    if (value) {
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(FE_ALL_EXCEPT);
    } else {
        int flags = fetestexcept(FE_ALL_EXCEPT), traps = fedisableexcept(FE_ALL_EXCEPT);
        printf("flags %d, traps %s\n", flags, traps == FE_ALL_EXCEPT ? "on" : "off");
    }
    return MPI_SUCCESS;
}

static void at_finalize(void *value)
{
    int key;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, turn_traps, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, value);
}

/* Callbacks run in reverse order, so these two lie around the profiler's. */
int MPI_Init(int *argc, char ***argv)
{
    int result = PMPI_Init(argc, argv);
    at_finalize(NULL);
    return result;
}

int MPI_Finalize(void)
{
    at_finalize("on");
    return PMPI_Finalize();
}
