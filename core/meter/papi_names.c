/* Lists of PAPI events, as people type them. */
#include "core/meter/papi.h"

#include "core/spelling.h"

#include <string.h>

#define SEPARATORS ", \t\r\n"

static void change_case(char *text, size_t length, char from, char to)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] >= from && text[i] <= from + ('z' - 'a'))
            text[i] = (char)(text[i] - from + to);
}

static bool starts_with(const char *name, const char *prefix)
{
    return strlen(name) >= strlen(prefix) && spelling_matches(name, strlen(prefix), prefix);
}

/* The events of other components may differ by case alone. */
static void correct_case(char *name)
{
    static const char kernel[] = "perf::";
    if (starts_with(name, "papi_")) {
        change_case(name, strlen(name), 'a', 'A');
    } else if (starts_with(name, kernel)) {
        char *event = mempcpy(name, kernel, strlen(kernel));
        change_case(event, strcspn(event, ":"), 'a', 'A');
    }
}

bool papi_next_name(const char **list, char name[SETTING_TEXT_SIZE])
{
    *list += strspn(*list, SEPARATORS);
    size_t length = strcspn(*list, SEPARATORS);
    *(char *)mempcpy(name, *list, length) = '\0';
    *list += length;
    correct_case(name);
    return length > 0;
}
