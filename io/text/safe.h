/* The user's bytes as text that is safe to show. Results are freed with g_free(). */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Valid UTF-8 that cannot steer a terminal: invalid bytes become U+FFFD, and control characters
 * become escapes such as \n, \x1b and \u202e. Text that is already safe is unchanged. */
char *text_safe(const char *bytes);
void text_append_safe(GString *text, const char *bytes);

/* Safe text as a shell needs it typed: quoted only if need be. */
char *text_quote(const char *bytes);

/* The terminal cells that safe text takes. */
int text_width(const char *safe);

/* The length in bytes of the longest start of safe text that takes at most `width` cells. */
size_t text_prefix(const char *safe, int width);

/* The bytes as safe text in at most `width` cells. C++ arguments and scopes go first, then the name
 * of a module before an offset, then the middle. */
char *text_shorten(const char *bytes, int width);

/* A C++ function without its parameters, its template arguments, and all scopes but the last. */
char *text_function_name(const char *safe);

/* Whether a character acts on a terminal, or reorders the text around it, instead of showing. */
bool text_is_control(gunichar character);
