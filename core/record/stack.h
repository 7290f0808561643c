/* The call stack, through libunwind, which is loaded only when it is first needed. */
#pragma once

#include "core/status.h"

#include <stdint.h>

enum { MOST_CALLERS = 16 };

struct stack {
    unsigned count;
    uintptr_t frames[MOST_CALLERS]; /* return addresses, innermost first */
};

/* Loads libunwind, or says why it cannot. */
enum status stack_load(void);

/* Gives `site`, the return address of a frame of this thread, and the frames outside it, up to
 * `wanted` in all. Without libunwind it gives `site` alone, and warns once. Keeps errno. */
void stack_of_callers(struct stack *stack, uintptr_t site, unsigned wanted);
