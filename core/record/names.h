/* The names that a program gives. */
#pragma once

/* For a name that is about to be kept: warns, once for each cause, if it is cut at NAME_LIMIT or
 * is not UTF-8. Call it without the store's lock. Keeps errno. */
void names_check(const char *name);

/* For a runtime that lets a name be null or empty. */
static inline const char *name_or_unnamed(const char *name)
{
    return name && *name ? name : "(unnamed)";
}
