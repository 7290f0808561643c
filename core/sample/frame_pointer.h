/* The kernel tells only the stack pointer and the program counter of a blocked thread. If no inner
 * frame has saved rbp, a frame that is unwound by that register needs it found on the stack. */
#pragma once

#include "core/sample/memory.h"

/* The rbp of the x86-64 function that starts at `function`, and has this stack pointer; or 0. */
uintptr_t frame_pointer_find(struct pages *pages, uintptr_t function, uintptr_t stack);
