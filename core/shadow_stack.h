/* Intel's second stack of return addresses. For x86-64 only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Without one, the instruction that reads its pointer does nothing. */
static inline bool shadow_stack_is_on(void)
{
    uint64_t pointer = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer)); /* rdsspq %rax */
    return pointer != 0;
}
