/* The profiler as CUPTI's one subscriber. This folder is built only with CUPTI's headers. */
#pragma once

#include "core/status.h"

/* Call it once, as CUDA starts. `path` names the CUPTI, or is empty. On failure CUPTI is left free
 * for another tool, and the message says why. */
enum status cupti_session_start(const char *path);
