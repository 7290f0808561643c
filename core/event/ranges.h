/* Regions that the program marked for another tool. They may cross its other regions, and each
 * other: see visits_end(). Nobody asked for them, so they alone give a process no profile, and one
 * that comes too late is dropped in silence. Nothing here changes errno. */
#pragma once

#include "core/event/tokens.h"
#include "core/event/visits.h"

/* False inside an MPI call, whose ranges are part of it, and once nothing more is recorded. */
bool ranges_are_welcome(void);

/* Only while they are welcome. `name` is not empty. A range that repeats the name of the innermost
 * visit from elsewhere is the same thing marked twice, and gets 0. */
visit_token range_begin(const char *name, enum range_source source);

/* Ends the range if it is open on the calling thread. What began inside it stays open. */
void range_end(visit_token token, enum range_source source);
