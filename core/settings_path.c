#include "core/settings_path.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 256, USER_ENTRY_SIZE = 16384 };

static const char LETTERS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

struct expansion {
    enum path_expansion how;
    struct phrase rest;
    char *result;
    size_t length; /* goes on counting when `result` is full */
};

static bool is_one_of(struct phrase text, size_t at, const char *letters)
{
    return at < text.length && strchr(letters, text.start[at]);
}

static struct phrase take(struct expansion *path, size_t length)
{
    struct phrase taken = {path->rest.start, length};
    path->rest = (struct phrase){taken.start + length, path->rest.length - length};
    return taken;
}

static void add(struct expansion *path, struct phrase text)
{
    /* These must not be expanded by whoever gets the result. */
    if (!path->length && is_one_of(text, 0, "~$"))
        path->length = (size_t)(stpcpy(path->result, "./") - path->result);
    if (path->length + text.length < PATH_MAX)
        *(char *)mempcpy(path->result + path->length, text.start, text.length) = '\0';
    path->length += text.length;
}

static enum status refuse(const struct expansion *path, struct phrase part, const char *cause)
{
    char shown[PHRASE_SHOWN_SIZE];
    return status_fail(STATUS_BAD_INPUT,
                       "cannot expand '%s': %s. Give the full path, or put %s that is meant as "
                       "written",
                       phrase_show(part, shown), cause,
                       path->how == PATH_WHOLE && *part.start != '~' ? "\\ before a $ or `"
                                                                     : "./ before a name");
}

static const char *copy_name(struct phrase name, char text[NAME_SIZE])
{
    snprintf(text, NAME_SIZE, "%.*s", (int)(name.length < NAME_SIZE ? name.length : NAME_SIZE),
             name.start);
    return text;
}

static enum status add_variable(struct expansion *path, struct phrase part, struct phrase name)
{
    char text[NAME_SIZE], cause[NAME_SIZE];
    const char *value = getenv(copy_name(name, text));
    if (value && *value) {
        add(path, phrase_of(value));
        return STATUS_OK;
    }
    snprintf(cause, sizeof cause, "%.64s is %s", text, value ? "empty" : "not set");
    return refuse(path, part, cause);
}

static enum status add_home(struct expansion *path, struct phrase part)
{
    if (part.length == 1)
        return add_variable(path, part, phrase_of("HOME"));
    char name[NAME_SIZE], text[USER_ENTRY_SIZE];
    struct passwd entry, *found = NULL;
    int error = getpwnam_r(copy_name(part, name) + 1, &entry, text, sizeof text, &found);
    if (!found || !*found->pw_dir)
        return refuse(path, part,
                      error ? strerror(error) : "there is no such user with a home folder");
    add(path, phrase_of(found->pw_dir));
    return STATUS_OK;
}

/* The length of the $NAME or ${NAME} that `text` starts with, or 0. */
static size_t find_variable(struct phrase text, struct phrase *name)
{
    if (!is_one_of(text, 0, "$"))
        return 0;
    size_t braces = is_one_of(text, 1, "{"), first = 1 + braces, end = first;
    while (is_one_of(text, end, LETTERS))
        end++;
    *name = (struct phrase){text.start + first, end - first};
    return name->length && (!braces || is_one_of(text, end, "}")) ? end + braces : 0;
}

static enum status expand_start(struct expansion *path)
{
    const char *slash = memchr(path->rest.start, '/', path->rest.length);
    size_t length = slash ? (size_t)(slash - path->rest.start) : path->rest.length;
    struct phrase name = {0};
    if (is_one_of(path->rest, 0, "~"))
        return add_home(path, take(path, length));
    if (length && find_variable(path->rest, &name) == length)
        return add_variable(path, take(path, length), name);
    return STATUS_OK;
}

/* Takes a variable or one letter. A $ that a shell would leave alone stays. */
static enum status expand_next(struct expansion *path)
{
    struct phrase rest = path->rest, name = {0};
    size_t length = find_variable(rest, &name);
    if (length)
        return add_variable(path, take(path, length), name);
    if (*rest.start == '`' || (*rest.start == '$' && is_one_of(rest, 1, "(")))
        return refuse(path, rest, "no command is run");
    if (*rest.start == '$' && is_one_of(rest, 1, "{[$?!#@*-"))
        return refuse(path, rest, "only $NAME and ${NAME} are known");
    if (*rest.start == '\\' && is_one_of(rest, 1, "$`"))
        take(path, 1);
    add(path, take(path, 1));
    return STATUS_OK;
}

enum status settings_path_expand(struct phrase text, enum path_expansion how,
                                 char expanded[PATH_MAX])
{
    struct expansion path = {.how = how, .rest = text, .result = expanded};
    *expanded = '\0';
    enum status status = expand_start(&path);
    while (!status && how == PATH_WHOLE && path.rest.length)
        status = expand_next(&path);
    if (status)
        return status;
    size_t length = path.length + path.rest.length;
    if (length >= PATH_MAX)
        return status_fail(STATUS_BAD_INPUT, "takes at most %d bytes, not %zu", PATH_MAX - 1,
                           length);
    memcpy(expanded + path.length, path.rest.start, path.rest.length);
    expanded[length] = '\0';
    return STATUS_OK;
}
