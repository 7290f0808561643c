/* What a program marks besides plain regions. Each function takes any thread and any name, and
 * none changes errno. While the profiler is off they do nothing, and succeed. */
#pragma once

#include "core/event/region.h"
#include "core/event/visits.h"

/* Opens a region that the other threads record under as well. It ends as any region does. */
enum region_result process_region_begin(const char *name);

/* An iteration is a visit to its loop's row, and to a row of that loop's series. Beginning one
 * ends the loop's previous one, if that began in the same region. */
enum region_result iteration_begin(const char *loop);
enum region_result iteration_end(const char *loop);

/* Before the region of this name ends: ends the iterations that were begun inside it. */
void iterations_end_inside(const char *loop);

/* An interval is a visit to a row, and any thread may end it. `*id` is 0 if nothing is recorded,
 * and ending that succeeds. */
enum region_result interval_begin(const char *name, uint64_t *id);
enum region_result interval_begin_from(const char *name, enum range_source source, uint64_t *id);
enum region_result interval_end(uint64_t id);

/* Adds to the metric of this name at the calling thread's innermost node, and at the counter's
 * own row. */
enum region_result counter_add(const char *name, uint64_t amount);

/* The rest is for the recorder itself. */

/* Checks the name of `what`, such as "a counter", and gives the calling thread. If that is null,
 * the result is the caller's too. A mark that comes too late is reported. */
enum region_result mark_begin(const char *what, enum node_kind kind, const char *name,
                              struct thread **thread);

/* When the recording ends. */
void intervals_end_all(void);
