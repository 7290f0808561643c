/* What nodes are in OTF2. Nodes of one kind and name share a region, as its tools expect. */
#pragma once

#include "core/profile/profile.h"
#include "io/otf2/archive.h"

enum { NO_OPERATION = -1 };

struct region {
    OTF2_RegionRef id;
    OTF2_StringRef site; /* OTF2_UNDEFINED_STRING if the node has none */
    bool is_defined;
};

struct regions {
    const struct profile *profile;
    struct region *by_node;
    int8_t *operations; /* by node: the OTF2_CollectiveOp that it starts, or NO_OPERATION */
    GHashTable *by_name;
};

struct regions regions_of(const struct profile *profile);
void regions_clear(struct regions *regions);

/* Defines it on its first use. */
const struct region *regions_find(struct regions *regions, struct archive *archive, uint32_t node);
