/* Finds memory that a module's code can reach with a jump. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Maps `size` writable bytes within 2 GiB of all from `start` to `end`; or gives null. These are
 * multiples of a page. */
void *room_map_near(uintptr_t start, uintptr_t end, size_t size);

void room_unmap(void *room, size_t size);
