/* What a job that only archives still tells its user: their own mistakes, and what became of their
 * own requests. Any other job has a summary for that. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>

/* As recorder_warn(), for something that the user asked for. Any thread may call it. */
void answer_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Once the settings are final. Rank 0 prints the mistakes in the user's. */
void answer_at_start(const char *job, int rank);

/* Prints the warnings, and if there are any and the job was filed, where its profile is. */
void answer_at_end(bool filed);
