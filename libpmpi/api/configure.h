/* Changes settings on the program's behalf. */
#pragma once

/* Sets the setting `name` to `text`; or, with a null name, applies `text` as a configuration
 * string. Returns a public error code, and on failure changes nothing and sets the status message.
 * Keeps errno. */
int configure(const char *name, const char *text);
