/* Lists of PAPI events, as people type them. */
#include "core/meter/papi.h"

#include "core/spelling.h"

#include <string.h>

#define SEPARATORS ", \t\r\n"

static void capitalize(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] >= 'a' && text[i] <= 'z')
            text[i] = (char)(text[i] - 'a' + 'A');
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
        capitalize(name, strlen(name));
    } else if (starts_with(name, kernel)) {
        char *event = mempcpy(name, kernel, strlen(kernel));
        capitalize(event, strcspn(event, ":"));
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
