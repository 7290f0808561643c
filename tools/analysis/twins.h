/* One piece of code may come before different calls on different ranks: even ranks send first and
 * odd ones receive, or a rank at a boundary skips a call. Such sites are twins. */
#pragma once

#include "tools/analysis/panel.h"

/* Sets, for each column of the inquiry's panel, the column that stands for it and its twins. */
void twins_find(const struct inquiry *inquiry, uint32_t leads[MOST_COLUMNS]);
