/* Joins profiles of different ranks. Pure: no MPI and no files. */
#pragma once

#include "core/profile/rank.h"

/* Where one profile's nodes and metrics are in another. A call path leads to NONE if its node was
 * folded. */
struct profile_map {
    uint32_t *nodes, *metrics;
    uint32_t node_count, metric_count;
};

void profile_map_clear(struct profile_map *map);

/* Adds `from` to `into`, matching nodes by path. Linear in the size of both. What `into` had keeps
 * its numbers. After a failure, here and below, it is fit only to be destroyed. `map` may be null;
 * it is overwritten, and the caller clears it. */
enum status profile_merge(struct profile *into, const struct profile *from,
                          struct profile_map *map);

/* Does the same for a profile that comes in the pieces of profile_encode_pieces(), and so is never
 * in memory as a whole. */
struct merger;

/* Call paths, and all other nodes. */
struct merge_limits {
    uint64_t nodes, paths;
};

#define NO_MERGE_LIMITS ((struct merge_limits){UINT64_MAX, UINT64_MAX})

/* Once `into` is at a limit, new nodes are folded: see overflow.h. Null if memory is short. */
struct merger *merger_create(struct profile *into, struct merge_limits limits);

/* `context` is the merger. */
enum status merger_take(void *context, const void *piece, size_t size);

/* Fails if a piece is missing. If it folded a path, sets `*folded`: the statistics of the overflow
 * nodes then mean nothing until overflow_settle(). */
enum status merger_finish(struct merger *merger, struct profile_map *map, bool *folded);

/* Accepts null. */
void merger_destroy(struct merger *merger);

/* Gives `rank` the node and metric numbers of `whole`, which `map` leads to. With a null
 * `whole`, the result is fit only for rank_encode(). On failure `rank` is unchanged. */
enum status rank_renumber(struct rank *rank, const struct profile_map *map,
                          const struct profile *whole);

/* Merges the profile of one rank into `*whole`, within the limits that the job ran with, and
 * renumbers the rank. Takes over `part`, which replaces a whole that has no ranks yet. */
enum status profile_absorb_rank(struct profile **whole, struct profile *part, struct rank *rank);
