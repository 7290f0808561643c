#include "core/settings_path.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 256, USER_ENTRY_SIZE = 16384 };

static enum status refuse(const char *part, const char *cause)
{
    char shown[PHRASE_SHOWN_SIZE];
    return status_fail(STATUS_BAD_INPUT,
                       "cannot expand '%s': %s. Give the full path, or put ./ before a name that "
                       "is meant as written",
                       phrase_show(phrase_of(part), shown), cause);
}

static enum status keep(const char *part, const char *value, char start[PATH_MAX])
{
    return snprintf(start, PATH_MAX, "%s", value) < PATH_MAX ? STATUS_OK
                                                             : refuse(part, "it is too long");
}

static enum status expand_variable(const char *part, const char *name, char start[PATH_MAX])
{
    const char *value = getenv(name);
    if (value && *value)
        return keep(part, value, start);
    char cause[2 * NAME_SIZE];
    snprintf(cause, sizeof cause, "%.64s is not set", name);
    return refuse(part, cause);
}

static enum status expand_user(const char *part, char start[PATH_MAX])
{
    char text[USER_ENTRY_SIZE];
    struct passwd entry, *found = NULL;
    int error = getpwnam_r(part + 1, &entry, text, sizeof text, &found);
    if (found && *found->pw_dir)
        return keep(part, found->pw_dir, start);
    return refuse(part, error ? strerror(error) : "there is no such user with a home folder");
}

/* False unless `part` is $NAME or ${NAME}. */
static bool names_variable(const char *part, char name[NAME_SIZE])
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    bool braced = part[1] == '{';
    const char *first = part + 1 + braced;
    int length = (int)strspn(first, letters);
    snprintf(name, NAME_SIZE, "%.*s", length, first);
    return length > 0 && strcmp(first + length, braced ? "}" : "") == 0;
}

enum status settings_path_expand(struct phrase *path, char start[PATH_MAX])
{
    *start = '\0';
    if (!path->length || (*path->start != '~' && *path->start != '$'))
        return STATUS_OK;
    const char *slash = memchr(path->start, '/', path->length);
    size_t length = slash ? (size_t)(slash - path->start) : path->length;
    char part[NAME_SIZE], name[NAME_SIZE];
    snprintf(part, sizeof part, "%.*s", (int)(length < NAME_SIZE ? length : NAME_SIZE),
             path->start);
    if (*part == '$' && !names_variable(part, name))
        return STATUS_OK;
    *path = (struct phrase){path->start + length, path->length - length};
    if (*part == '$')
        return expand_variable(part, name, start);
    return part[1] ? expand_user(part, start) : expand_variable(part, "HOME", start);
}
