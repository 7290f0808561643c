/* How a function fails. The message is written once, where the cause is known. */
#pragma once

#include "core/compiler.h"

enum status {
    STATUS_OK,
    STATUS_NO_MEMORY,
    STATUS_SYSTEM,    /* the system or a library refused */
    STATUS_BAD_DATA,  /* a file or message is cut, damaged, foreign or too new */
    STATUS_BAD_INPUT, /* the user asked for something that makes no sense */
};

/* Sets this thread's message and returns `status`. An argument may be status_message(). */
enum status status_fail(enum status status, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the message for a failed allocation, without allocating. */
enum status status_no_memory(void);

/* The message of this thread's latest failure. Valid until its next one. */
const char *status_message(void);
