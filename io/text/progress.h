/* How far long work has come, on one line of standard error. Nothing shows unless that is a
 * terminal and the work has taken a while, so calls are cheap and can be made from any loop. */
#pragma once

#include <stdint.h>

void progress_show(const char *work, uint64_t done, uint64_t total);

/* Wipes the line. Call it before printing anything else. */
void progress_end(void);
