/* Statistics by node, in few bytes. Neighbouring nodes share a page, in which each field is only as
 * wide as its largest value: a spread over one rank takes 1 to 4 bytes, not 48.
 *
 * A zeroed table is empty, and any entry that was never set reads as zeros. Both reading and
 * setting take constant time. One table holds either spreads or visits. */
#pragma once

#include "core/profile/spread.h"

#include <stdbool.h>
#include <stddef.h>

struct packed {
    struct packed_page **pages; /* null until an entry is not zero, as is each page */
    size_t page_count;
};

static inline bool packed_has_values(const struct packed *table)
{
    return table->pages != NULL;
}

struct spread packed_spread(const struct packed *table, uint32_t node);
struct visits packed_visits(const struct packed *table, uint32_t node);

/* False, with the table unchanged, if memory is short. A spread whose `max` is 0 becomes zeros. */
bool packed_set_spread(struct packed *table, uint32_t node, struct spread spread);
bool packed_set_visits(struct packed *table, uint32_t node, struct visits visits);

/* Frees the pages, and zeroes `table`. */
void packed_clear(struct packed *table);
