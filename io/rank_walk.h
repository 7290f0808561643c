/* Reads a file's ranks one after another, and shows the progress of that. */
#pragma once

#include "io/profile_file.h"

struct rank_walk {
    struct rank rank;   /* the current one */
    unsigned parts;     /* to read of the next one */
    enum status status; /* the caller may set a failure of its own, which ends the walk */

    struct profile_file *file;
    uint32_t first, count, done;
};

/* Over `count` ranks, from the index `first` on. */
struct rank_walk rank_walk_some(struct profile_file *file, uint32_t first, uint32_t count,
                                unsigned parts);
struct rank_walk rank_walk_all(struct profile_file *file, unsigned parts);

/* Reads the next rank. False after the last one, and after a failure. */
bool rank_walk_next(struct rank_walk *walk);

/* Frees the current rank and returns the status. A walk may be ended early. */
enum status rank_walk_end(struct rank_walk *walk);
