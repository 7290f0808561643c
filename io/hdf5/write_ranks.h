/* Writes the columns that grow with each rank. For the files of this folder alone. */
#pragma once

#include "io/hdf5/chunks.h"
#include "io/hdf5/output.h"

struct ranks_written {
    uint32_t rank_count, host_count;
};

/* `keys` are those of the profile's metrics. `chunks` is as for profile_file_write(). */
struct ranks_written write_ranks(struct output *output, const struct profile *profile,
                                 char *const *keys, struct rank_source source,
                                 struct chunk_reader *chunks);
