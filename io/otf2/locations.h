/* Writes the threads and device tracks of ranks, each as a location with its events. */
#pragma once

#include "io/export/arrows.h"
#include "io/otf2/marks.h"

struct locations {
    struct archive *archive;
    struct regions *regions;
    const struct arrows *arrows;
    uint64_t origin;    /* the corrected time that becomes 0 */
    uint64_t count;     /* of locations so far, which is the next one's id */
    uint64_t shortened; /* visits that outlasted the one in which they began */
};

/* Once, before the first rank. */
void locations_define_attributes(struct archive *archive);

/* A rank's location group is its lane, and must be defined. Its main thread comes first, even if it
 * has no event. */
void locations_write(struct locations *locations, uint32_t lane, const struct timeline *timeline,
                     const GArray *marks);
