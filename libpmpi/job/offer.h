/* Variables by which a runtime finds its one tool, such as NVTX_INJECTION64_PATH. A value that
 * names a copy of the profiler came from the launcher or a parent process, and is the profiler's to
 * change. Any other is the user's. Offers are made when the library is loaded, since setenv is not
 * safe beside other threads. */
#pragma once

#include <stdbool.h>

/* The variable's value if it names another tool, or else null. */
const char *offer_other_tool(const char *variable);

/* Sets the variable to `library`, a name for the profiler, unless it names another tool. Returns
 * whether it did. */
bool offer_make(const char *variable, const char *library);

/* Unsets the variable if it names the profiler. */
void offer_withdraw(const char *variable);
