#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static THREAD_LOCAL char *message;

enum status status_fail(enum status status, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    free(message);
    message = length < 0 ? NULL : text;
    return status;
}

enum status status_no_memory(void)
{
    free(message);
    message = NULL;
    return STATUS_NO_MEMORY;
}

const char *status_message(void)
{
    return message ? message : "out of memory";
}
