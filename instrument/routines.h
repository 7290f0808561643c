/* The code that runs between a patched function and its caller. */
#pragma once

#include "core/event/patched.h"

/* Connects the routines to the library, and tells it where they are. */
void routines_start(const struct patched_host *host);

/* For a stub to jump to, once it has pushed its `moved_at`. */
void routines_enter(void);
