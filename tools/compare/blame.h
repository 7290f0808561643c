/* Puts the waiting of a run down to the terms that cause it. docs/compare.md has the rules. */
#pragma once

#include "tools/compare/terms.h"

/* Sets `caused` and `guessed` in each of the run's shares. The calls with the other terms have all
 * of the run's waiting, and so have the calls with the details. */
void blame_run(struct lineup *lineup, size_t run);
