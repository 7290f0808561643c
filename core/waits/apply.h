/* Puts the results of the analysis of waiting into a rank's profile. */
#pragma once

#include "core/waits/results.h"

/* The name of a counter of the program's that one of the metrics needs too; or null. Metrics merge
 * by name, so then no rank gets them. */
const char *wait_results_obstacle(const struct profile *profile);

/* Adds the metrics and tables to the profile of this one rank, from which the results were made. */
enum status wait_results_apply(const struct wait_results *results, struct profile *profile,
                               struct rank *rank);

/* Whether a rank's tree is small enough to be analysed. */
bool wait_results_fit(const struct profile *profile);
