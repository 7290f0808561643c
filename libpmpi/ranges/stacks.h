/* The ranges of NVTX and ROCTX, once they have a name. Each thread has a stack of pushed ranges for
 * ROCTX, and one for each domain of NVTX. A null `name` stands for a range that is only counted.
 * Nothing here changes errno. */
#pragma once

#include <stdint.h>

enum { STACK_OF_ROCTX, STACK_OF_NVTX /* the named domains follow */ };

/* Both return the range's level in its stack, from 0; or -1, as for a pop with no push. */
int stacks_push(uint32_t number, const char *name);
int stacks_pop(uint32_t number);

/* A mark is a visit of no length. */
void stacks_mark(uint32_t stack, const char *name);

/* The id for interval_end(), or 0 if it is not recorded. */
uint64_t stacks_start(uint32_t stack, const char *name);
