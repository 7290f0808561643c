/* Estimates what the profiler itself costs. */
#pragma once

#include <stdint.h>

/* The ticks that recording one visit takes on this machine, with warm caches. It takes about ten
 * microseconds to find out. */
double cost_of_visit(void);
