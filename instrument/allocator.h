/* Finds what a file's own malloc and its kin may run while they hold a lock. The profiler may
 * allocate at a visit, and would wait for that lock. */
#pragma once

#include "instrument/survey.h"

/* Sets `under_allocator` if the file exports malloc. False if memory ran short. */
bool allocator_trace(struct survey *survey);

/* Whether the allocator's code leads to the function, or takes its address. */
bool allocator_reaches(const struct survey *survey, uint64_t function);
