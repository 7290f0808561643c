/* Makes allocations fail. The program is linked with --wrap for each function of scarcity.c. */
#pragma once

#include <stdbool.h>

/* After `allowed` more allocations one fails; with `lasting`, so do all after it. */
void scarcity_begin(long allowed, bool lasting);

/* Returns whether any failed. */
bool scarcity_end(void);
