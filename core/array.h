/* Arrays that grow by doubling. */
#pragma once

#include <stddef.h>

/* Returns `items`, or its replacement, with room for `count` items of `size` bytes, and updates
 * `*capacity`. New items are not zeroed. If memory is short, returns null and changes nothing. */
void *array_reserve(void *items, size_t *capacity, size_t count, size_t size);

/* `count` zeroed items, from malloc. Null only if memory is short, even for no items. */
void *array_create(size_t count, size_t size);
