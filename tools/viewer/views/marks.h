/* What a program marked besides regions. */
#pragma once

#include "tools/viewer/views/listing.h"

/* A table of the loops, and then each one's time per iteration over the run. */
enum status loops_print(const struct listing *listing, const struct listing_options *asked,
                        const struct page *page);

/* Each counter's total, and the paths that it was counted in, with its rate. */
enum status counters_print(const struct listing *listing, const struct listing_options *asked,
                           const struct page *page);
