/* Remembers where recent calls were made, by the correlation id that their work will bear. An entry
 * stays after it is found, since a graph's launch has many kernels, and a captured one none. So the
 * oldest give way. Any thread may call these. */
#pragma once

#include "core/record/thread.h"

/* Takes 3 MiB. False if there is no memory. */
bool launches_open(void);

void launches_keep(uint32_t correlation, struct heritage place);

/* Leaves `place` as it is if the id is not known. */
bool launches_find(uint32_t correlation, struct heritage *place);
