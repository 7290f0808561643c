/* Cuts runs into terms, and gives each term what the profiles say of it. */
#pragma once

#include "tools/compare/terms.h"

/* `lineup` has its runs, an empty array of terms, and room for each run's waiting. Blames no one.
 */
void cut_into_terms(struct lineup *lineup);
