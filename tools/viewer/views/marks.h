/* What a program marked besides regions. `profile` is of all ranks, or of one. */
#pragma once

#include "tools/viewer/views/listing.h"

/* A table of the loops, and then each one's time per iteration over the run. */
enum status loops_print(const struct profile *profile, const struct listing_options *asked,
                        const struct page *page);

/* Each counter's total, and the paths that it was counted in, with its rate. */
enum status counters_print(const struct profile *profile, const struct listing_options *asked,
                           const struct page *page);
