/* Code is booked before the next MPI call. Where two runs make different calls, the same code comes
 * before one call in the first and before another in the second, and would seem to have changed. */
#pragma once

#include "tools/compare/terms.h"

/* Moves time between the PART_BEFORE terms of `run`, to where the last run books it. Code that
 * takes a second in the last run is expected to take `scale` seconds in this one. */
void rebook_run(struct lineup *lineup, size_t run, double scale);
