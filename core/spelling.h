/* Keywords as people type them. Letter case, and `-` against `_`, make no difference. Nothing here
 * depends on the locale, allocates or sets errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the `length` bytes at `word` spell `keyword`. */
bool spelling_matches(const char *word, size_t length, const char *keyword);

/* The keyword that the fewest edits make of `word`, the first on a tie; one that contains the word
 * counts as close. Null only if `count` is 0. Only the first 64 bytes of each are compared. */
const char *spelling_nearest(const char *word, const char *const keywords[], size_t count);
