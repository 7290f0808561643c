#include "core/array.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

void *array_reserve(void *items, size_t *capacity, size_t count, size_t size)
{
    if (items && count <= *capacity)
        return items;
    size_t wanted = *capacity ? 2 * *capacity : FIRST_CAPACITY;
    if (wanted < count)
        wanted = count;
    void *grown = reallocarray(items, wanted, size);
    if (grown)
        *capacity = wanted;
    return grown;
}

void *array_create(size_t count, size_t size)
{
    return calloc(count ? count : 1, size);
}
