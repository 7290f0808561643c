/* A module may have a tool linked in, which NVTX passes over when the variable names another. */
#pragma once

#include "libpmpi/ranges/nvtx_interface.h"

/* The entry of the tool in the module that has this function. Null if it has none, or is stripped.
 * It needs a deep stack, and may change errno. */
nvtx_entry *nvtx_static_tool(nvtx_get_table *get_table);
