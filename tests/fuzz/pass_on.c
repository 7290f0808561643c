#include "tests/fuzz/pass_on.h"

#include "core/profile/encoding.h"
#include "reduce/merge.h"
#include "tests/unit/in_one_piece.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "failed to %s: %s\n", what, status_message());
    abort();
}

struct profile *pass_on_profile(const struct profile *profile)
{
    struct profile *merged = profile_create(), *decoded = NULL;
    struct bytes bytes = {0};
    require(merged && !profile_merge(merged, profile, NULL), "merge");
    require(!profile_encode(merged, &bytes) && !profile_decode(bytes.data, bytes.size, &decoded),
            "pass the profile on");
    bytes_clear(&bytes);
    profile_destroy(merged);
    return decoded;
}

void pass_on_rank(struct rank *rank, const struct profile *profile, struct profile *whole)
{
    struct profile_map map = {0};
    struct bytes bytes = {0};
    /* The merge that made `whole`, again, for its map. */
    struct profile *twin = profile_create();
    require(twin && !profile_merge(twin, profile, &map) && twin->node_count == whole->node_count &&
                !rank_renumber(rank, &map, whole),
            "renumber");
    require(!rank_encode(rank, &bytes) && !rank_decode(bytes.data, bytes.size, whole, rank),
            "pass the rank on");
    bytes_clear(&bytes);
    profile_map_clear(&map);
    profile_destroy(twin);
}
