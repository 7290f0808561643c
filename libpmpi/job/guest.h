/* How the profiler does its own work without the program noticing. */
#pragma once

#include "core/compiler.h"

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

/* The processor's modes and flags for floating point. */
struct floats {
    uint32_t control, flags;
};

struct guest {
    int error_number, cancel_state;
    uintptr_t was_busy;
    struct floats floats;
    sigset_t blocked, pending;
};

/* Between these, a closed pipe or a limit on file size fails the write and raises no signal,
 * floating point does not trap, and the thread cannot be cancelled. errno and the floating-point
 * flags are put back. No function is recorded, such as an allocator of the program's. They nest,
 * and may be used in a handler. */
void guest_enter(struct guest *guest);
void guest_leave(const struct guest *guest);

/* Prints one line to standard error, past the program's buffers and with no control characters.
 * Only between the two above. */
void guest_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Writes `word` as a shell reads it, cut to fit. Returns the length written. */
size_t guest_quote(char *text, size_t size, const char *word);
