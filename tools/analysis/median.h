/* Quantiles of a few numbers. */
#pragma once

#include <stddef.h>

/* Sorts the values, of which there is at least one. `share` is from 0 to 1. */
double quantile_of(double *values, size_t count, double share);

static inline double median_of(double *values, size_t count)
{
    return quantile_of(values, count, 0.5);
}

/* Of two in the middle, the lower one. */
double lower_median_of(double *values, size_t count);
