/* The sets of CPUs in this process's live file. These need the store's lock held. Each returns the
 * set's number, or NONE if there is no room. */
#pragma once

#include "core/cpu_mask.h"

/* Gives it the next number. */
uint32_t cpu_sets_add(const struct cpu_mask *mask);

/* For the CPUs of a thread: finds an equal set of a thread's, or else adds it. */
uint32_t cpu_sets_find(const struct cpu_mask *mask);
