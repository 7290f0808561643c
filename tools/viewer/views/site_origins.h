/* The lines of the user's own from which call sites in libraries are reached. */
#pragma once

#include "tools/analysis/groups.h"

/* By group of GROUP_BY_SITE: ", from checkpoint io.c:21" for the line with the most time, with
 * " and elsewhere" if others have 5% of it. Null for a site of the user's, or with no such line. */
GPtrArray *site_origins(const struct groups *groups, const struct profile *profile);
