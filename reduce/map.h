/* Matches the entries of two profiles. For the files of this folder and its tests. */
#pragma once

#include "reduce/merge.h"

/* Allocates a map of this many entries. On failure it is left cleared. */
enum status profile_map_create(struct profile_map *map, uint32_t node_count, uint32_t metric_count);

/* Finds all of `part` in `whole`, and adds the entries that it lacks, with no values. */
enum status profile_unite(struct profile *whole, const struct profile *part,
                          struct profile_map *map);
