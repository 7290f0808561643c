/* Part of a string that someone else owns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct phrase {
    const char *start;
    size_t length;
};

enum { PHRASE_SHOWN_SIZE = 64 };

struct phrase phrase_of(const char *text);

/* Drops the spaces, tabs and line ends at both ends. */
struct phrase phrase_trim(struct phrase phrase);

/* Takes the next word off a list that has commas or spaces between them. False at its end. */
bool phrase_next_word(struct phrase *list, struct phrase *word);

/* Whether `word` starts at the index `at`, which is at most the length. */
bool phrase_has_at(struct phrase text, size_t at, const char *word);

/* Takes `letter` and the spaces after it, if it comes next. */
bool phrase_take(struct phrase *text, char letter);

/* Appends the digits that come next to `*number`, which stops at its largest value. Returns how
 * many there were. */
size_t phrase_take_digits(struct phrase *text, uint64_t *number);

/* Writes the phrase for a message, cut short and without control characters. Returns `text`. */
const char *phrase_show(struct phrase phrase, char text[PHRASE_SHOWN_SIZE]);
