/* One rank of a profile, in the shape of a profile, so that code written for a whole job can show
 * one rank as well. */
#pragma once

#include "io/profile_file.h"

struct rank_view {
    /* Numbered as the file's, whose text it borrows: add nothing to it. A node that the rank did
     * not reach has `ranks_present` 0. No node has `sizes`. */
    struct profile profile;
    struct rank rank; /* its rows and columns are in the profile instead */
    uint32_t row_count;

    /* May be set at first, to save a copy, once the file's values of nodes have been dropped. Their
     * `ranks_present` is then lost too. */
    bool spoils_nodes;
};

/* Loads the `index`th rank with all its parts. `view` starts zeroed. Another rank of the same file
 * may be loaded into it. */
enum status rank_view_load(struct rank_view *view, struct profile_file *file, uint32_t index);

/* The same for a rank of `whole` that the caller has put in `view->rank`. */
enum status rank_view_adopt(struct rank_view *view, const struct profile *whole);

/* The same by rank number. Fails, and says why, if the file does not keep that rank's rows. */
enum status rank_view_find(struct rank_view *view, struct profile_file *file, int32_t id);

/* That failure. */
enum status rank_view_refuse(int32_t id);

void rank_view_clear(struct rank_view *view);
