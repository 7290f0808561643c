/* Formats names without printf's 2 KiB of the caller's stack. Both keep errno. */
#pragma once

#include "core/compiler.h"

#include <stdarg.h>
#include <stddef.h>

/* The text: in `room` if it fits, and otherwise in memory that the caller frees. Null if memory is
 * short, and empty if the arguments cannot be formatted. */
char *formatted_in(char *room, size_t size, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

/* The same, always in memory that the caller frees. */
char *formatted(const char *format, ...) PRINTF_LIKE(1, 2);
