/* A rank knows the cause of a wait only by its key, since that node is another rank's. This finds
 * it in the job's tree. */
#pragma once

#include "core/profile/rank.h"

struct causes;

/* Before the profile's symbols are resolved. */
struct causes *causes_create(const struct profile *profile);
void causes_destroy(struct causes *causes);

/* Sets each wait's `cause_node`. */
void causes_name_rank(const struct causes *causes, struct rank *rank);

/* Gives the ranks of `source`, with that done. */
struct rank_source causes_name(struct causes *causes, struct rank_source source);
