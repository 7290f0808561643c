/* Files that differ only in their numbers, such as one for each step or rank. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* Turns "dump12.h5" into "dump*.h5". An extension that starts with a letter stays. */
static inline void file_series_name(char *name)
{
    const char *dot = strrchr(name, '.');
    bool has_extension = dot && !strchr(dot, '/') && dot[1] > '9';
    char *end = name;
    bool in_number = false;
    for (const char *at = name; *at; at++) {
        bool is_digit = *at >= '0' && *at <= '9' && !(has_extension && at > dot);
        if (!is_digit)
            *end++ = *at;
        else if (!in_number)
            *end++ = '*';
        in_number = is_digit;
    }
    *end = '\0';
}
