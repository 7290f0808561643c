/* Joins profiles of different ranks. Pure: no MPI and no files. */
#pragma once

#include "core/profile/rank.h"

/* Where one profile's nodes and metrics are in another. */
struct profile_map {
    uint32_t *nodes, *metrics;
    uint32_t node_count, metric_count;
};

void profile_map_clear(struct profile_map *map);

/* Adds `from` to `into`, matching nodes by path. Linear in the size of both. What `into` had keeps
 * its numbers. On failure its statistics are unchanged. `map` may be null; it is overwritten,
 * here and below, and the caller clears it. */
enum status profile_merge(struct profile *into, const struct profile *from,
                          struct profile_map *map);

/* Gives `rank` the node and metric numbers of `whole`, which `map` leads to. With a null
 * `whole`, the result is fit only for rank_encode(). On failure `rank` is unchanged. */
enum status rank_renumber(struct rank *rank, const struct profile_map *map,
                          const struct profile *whole);
