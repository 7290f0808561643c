#include "libpmpi/job/spawn.h"

#include <stdlib.h>

const char *spawn_parent_folder(void)
{
    return getenv("_PMPIPROF_PARENT");
}
