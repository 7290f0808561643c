/* The public functions for regions. */
#include "core/live/region.h"
#include "libpmpi/include/pmpiprof.h"

_Static_assert((int)REGION_BAD_NAME == PMPIPROF_ERROR_NAME &&
                   (int)REGION_NOT_OPEN == PMPIPROF_ERROR_NOT_OPEN &&
                   (int)REGION_TOO_LATE == PMPIPROF_ERROR_FINALIZED,
               "results pass straight through");

EXPORT int pmpiprof_region_begin(const char *name)
{
    return region_begin_quickly(name) ? 0 : (int)region_begin_slowly(name, NODE_REGION);
}

EXPORT int pmpiprof_region_end(const char *name)
{
    return region_end_quickly(name) ? 0 : (int)region_end_slowly(name, NODE_REGION);
}
