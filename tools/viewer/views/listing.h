/* Tables whose rows are nodes, or groups of nodes: the tree, and the flat views. */
#pragma once

#include "tools/viewer/views/sheet_rows.h"

/* Prints the table, and what its columns mean. */
enum status listing_print(const struct listing *listing, const struct listing_options *options,
                          const struct page *page);
