#include "libpmpi/api/formatted.h"

#include "core/own_stack.h"

#include <stdio.h>
#include <stdlib.h>

struct request {
    char *text;
    size_t size;
    const char *format;
    va_list arguments;
};

// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): formatted_in() has started them
static void fill(void *context)
{
    struct request *request = context;
    va_list again;
    va_copy(again, request->arguments);
    int length = vsnprintf(request->text, request->size, request->format, request->arguments);
    if (length < 0 && request->size)
        *request->text = '\0';
    else if (length < 0)
        request->text = calloc(1, 1);
    else if ((size_t)length >= request->size && (request->text = malloc((size_t)length + 1)))
        vsnprintf(request->text, (size_t)length + 1, request->format, again);
    va_end(again);
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

char *formatted_in(char *room, size_t size, const char *format, va_list arguments)
{
    struct request request = {.size = size, .format = format};
    request.text = room;
    va_copy(request.arguments, arguments);
    own_stack_run_open(fill, &request);
    va_end(request.arguments);
    return request.text;
}

char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_in(NULL, 0, format, arguments);
    va_end(arguments);
    return text;
}
