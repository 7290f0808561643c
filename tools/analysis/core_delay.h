/* By how much waiting for a core made a run longer. docs/history.md has the rule. */
#pragma once

#include "io/profile_file.h"

/* From this share of the run on, times cannot be trusted. */
#define LEAST_CORE_DELAY 0.1

/* In nanoseconds; 0 if no rank waited for a core for that share. Reads a bounded number of ranks.
 * Any profile will do, but a history and a critical path make the answer sharper. */
enum status core_delay(struct profile_file *file, double *delay);
