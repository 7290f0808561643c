/* Checks that runs can be compared, and lines them up. */
#pragma once

#include "tools/compare/terms.h"

/* Unless forced, refuses a run that is incomplete or of another program, and says why. The runs
 * outlive the lineup, which is cleared whether or not this fails. */
enum status lineup_make(struct lineup *lineup, const struct run *runs, size_t count, bool force);
void lineup_clear(struct lineup *lineup);
