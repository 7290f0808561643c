#include "tools/analysis/median.h"

#include "core/compiler.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double quantile_of(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, ascending);
    double place = share * (double)(count - 1);
    double below = values[(size_t)floor(place)], above = values[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

double lower_median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(count - 1) / 2];
}
