/* What reading a .cali file gives. */
#pragma once

#include "core/profile/rank.h"

/* Views take time and memory for each rank, even where a file has only statistics. */
enum { CALI_MOST_RANKS = 1 << 24 };

struct cali_import {
    struct profile *profile;
    struct rank *ranks; /* ascending; null if the file has only statistics */
    uint32_t host_count;
};
