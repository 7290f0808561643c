/* What a program marked besides regions. */
#pragma once

#include "tools/viewer/views/listing.h"

/* For the loops that the sheet lists, the time per iteration over the run. */
void loops_print_series(const struct sheet *sheet, const struct page *page);

/* Each counter's total, and the paths that it was counted in, with its rate. */
enum status counters_print(const struct listing *listing, const struct listing_options *asked,
                           const struct page *page);
