/* The syntax of a list of patterns for functions, such as `Fluid::*, solve(int, int), !*::size`.
 * Nothing here depends on the locale, allocates or sets errno. */
#pragma once

#include "core/phrase.h"

/* Takes the next pattern off the list. False at its end. Commas, semicolons and line ends part
 * patterns, and so does a space between two plain names. `#` after a space, or at a line's start,
 * begins a comment. */
bool pattern_list_next(struct phrase *list, struct phrase *pattern);

/* What is wrong with a pattern, in words that follow it; or null. */
const char *pattern_problem(struct phrase pattern);

/* These two read C++ names, in a pattern or whole. `at` is an index into `text`. */

/* The length of `operator<<` or the like, if one starts there; or 0. A symbol that cannot be taken
 * for a bracket or a comma is not included. */
size_t pattern_operator_length(struct phrase text, size_t at);

/* The length of a pair of brackets with what they hold, if one opens there and closes on the same
 * line; or 0. */
size_t pattern_group_length(struct phrase text, size_t at);

static inline bool pattern_is_word_letter(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
}
