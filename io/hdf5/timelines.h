/* The tables of the timeline, which a file has only if some rank was traced. For the files of this
 * folder alone. */
#pragma once

#include "core/profile/rank.h"
#include "io/hdf5/input.h"
#include "io/hdf5/output.h"

/* Starts zeroed. */
struct timeline_writer {
    struct output_table *timelines, *events, *transfers;
    struct output_column *event_owners, *transfer_owners;
    uint64_t event_count, transfer_count;
    uint32_t rank_count, traced_count;
};

/* Takes every rank of the file, in order. */
void timeline_writer_add(struct timeline_writer *writer, struct output *output,
                         const struct rank *rank);
void timeline_writer_close(struct timeline_writer *writer, struct output *output);

/* Starts zeroed, and needs no closing. */
struct timeline_reader {
    struct input_table *timelines, *events, *transfers;
};

/* Fills a zeroed timeline with that of the profile's `index`th rank. */
void timeline_read(struct timeline_reader *reader, struct input *input,
                   const struct profile *profile, uint32_t index, struct timeline *timeline);
