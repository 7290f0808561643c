/* Records places in scripts as sites, which have their names from the start. */
#pragma once

#include "core/live/format.h"
#include "core/python/frames.h"

/* Each finds or adds a site with the store's lock held, and is safe in a signal handler. It returns
 * 0 if there is no room, or the code cannot be read. */

/* The line that the frame is on, called from the site `caller` or 0. */
live_ref python_line_site(struct python_memory *memory, struct python_frame frame, live_ref caller);

/* The line that defines the frame's function, which stands for all of it. */
live_ref python_function_site(struct python_memory *memory, struct python_frame frame);
