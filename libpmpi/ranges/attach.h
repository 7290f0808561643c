/* Makes the profiler NVTX's tool, unless it has another. */
#pragma once

#include <stdbool.h>

/* When the library is loaded. */
void ranges_attach(void);

/* Whether the settings ask for ranges. */
bool ranges_are_wanted(void);
