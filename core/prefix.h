/* How a text starts. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* `prefixes` ends with null. */
static inline bool has_any_prefix(const char *text, const char *const *prefixes)
{
    while (*prefixes && !has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}
