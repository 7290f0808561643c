/* Work on devices, and the host's calls to their runtime, by their place in the user's code. The
 * view `devices` shows these figures, and findings quote them. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

enum device_part { DEVICE_KERNELS, DEVICE_COPIES, DEVICE_CALLS, DEVICE_PARTS };

/* Sums over ranks. Times are nanoseconds. */
struct device_site {
    uint32_t node; /* the path with the most time */
    char *place;   /* of the call or the launch, such as "step heat.c:42"; or empty */
    uint128 calls, bytes;
    double time;
    double device_wait, kernel_wait; /* of a call: see core/profile/devices.h */
};

/* Gives struct device_site, the longest time first. Kernels include graphs, and copies fills. */
GArray *device_sites_list(const struct profile *profile, enum device_part part);

/* The site that has this node; it must be of the list's part. */
const struct device_site *device_sites_find(const GArray *sites, const struct profile *profile,
                                            uint32_t node);

/* "cudaMemcpy at step heat.c:42", safe and short enough for a sentence. Freed with g_free(). */
char *device_site_label(const struct device_site *site, const struct profile *profile);
