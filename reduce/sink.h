/* Where the result of a reduction goes. */
#pragma once

#include "core/profile/shares.h"

/* Rank 0 puts the pieces of the encoded job profile, then each rank's encoded values, in order, and
 * commits. After one of its calls fails there are no more, and the exchange still runs to its end.
 *
 * In a job with shares, the values are put between open_share() and close_share(), by the share's
 * lowest rank. If that fails, or rank 0 does not find the share, rank 0 puts them again. Its last
 * call before the commit is put_shares(). */
struct exchange_sink {
    enum status (*put_profile)(void *context, const void *bytes, size_t size);
    enum status (*put_rank)(void *context, const void *bytes, size_t size);
    enum status (*commit)(void *context);
    void *context;

    uint32_t share_size; /* a power of two, and the same on all ranks; 0 for a job without shares */
    enum status (*open_share)(void *context, uint32_t share);
    enum status (*close_share)(void *context,
                               bool keep); /* follows each open, after failures too */
    bool (*finds_share)(void *context, uint32_t share);
    enum status (*put_shares)(void *context, const struct shares *shares);
};
