/* In the place of binding/library.c, of which only this is needed. */
#include "libpmpi/binding/library.h"

#include "reduce/pmpi.h"

bool library_any_has_started(void)
{
    int started = 0;
    return PMPI_Initialized(&started) == MPI_SUCCESS && started;
}
