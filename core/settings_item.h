/* The syntax of a string such as `quiet, output="a b"  # a comment`. */
#pragma once

#include "core/phrase.h"
#include "core/status.h"

/* Skips UTF-8's byte order mark, with which some editors start a file. */
const char *settings_skip_mark(const char *text);

/* Skips separators, blanks, such marks and comments, to the next item or the end of the string. */
const char *settings_item_next(const char *text);

/* Reads the item at `*text`, and leaves that at its end, on failure too. An item without `=` has a
 * value that starts at null. */
enum status settings_item_read(const char **text, struct phrase *name, struct phrase *value);
