/* The last steps in making a log, whether from an excerpt or from a timeline. Each comes after the
 * run's ends and the calls are there. */
#pragma once

#include "core/waits/log.h"

/* To at most the time that there is after the last call. */
void log_set_last_before(struct call_log *log, uint64_t nanoseconds);

/* For a log in which no call is missing. `windows` has room for one. */
void log_make_one_window(struct call_log *log);

/* Leaves one link of an operation that has one from its start too, and sorts them: by call, and
 * then by when they were posted. What is out of range becomes unknown, or the nearest in range. */
void log_settle_links(struct call_log *log, uint32_t job_size, bool are_numbered);
