/* The view `files`, after its list of MPI-IO's call sites. */
#pragma once

#include "tools/viewer/views/listing.h"

/* Prints that list, then the files by name, and then what the kernel counted. */
enum status files_print(const struct listing *listing, const struct listing_options *options,
                        const struct page *page);
