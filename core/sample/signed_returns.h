/* With pointer authentication, an AArch64 function signs its return address before it saves it, and
 * its unwind tables say where. libunwind before 1.7 fails on that instruction, so it is hidden from
 * libunwind, and every return address is stripped instead. Safe in a signal handler. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The address without its signature, if it has one. */
static inline uintptr_t signed_return_strip(uintptr_t address)
{
#if defined(__aarch64__)
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri; nothing on a processor that does not sign */
    return link;
#else
    return address;
#endif
}

/* The call frame instructions of one CIE or FDE. It starts with `next` at `start`. */
struct frame_program {
    const uint8_t *start, *end;
    const uint8_t *next; /* an instruction from which the next search can go on */
};

/* `copy` has the `size` bytes at `address`. Turns the instructions about signing among them into
 * no-ops. Linear in the program's length, over all calls with rising addresses. */
void signed_returns_hide(struct frame_program *program, uintptr_t address, uint8_t *copy,
                         size_t size);
