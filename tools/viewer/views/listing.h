/* Tables of a profile's nodes. */
#pragma once

#include "core/profile/profile.h"
#include "io/text/page.h"

/* The first `most` paths that some rank reached. */
void listing_print_paths(const struct profile *profile, uint32_t most, const struct page *page);
