/* The way from the program's call to the recorder, through its callbacks if it has any. */
#pragma once

#include "libpmpi/include/pmpiprof.h"

enum region_event { EVENT_BEGIN, EVENT_END, EVENT_PROCESS_BEGIN };

/* Returns a public error code. Keeps errno. */
int callbacks_run(const char *name, enum region_event event);
