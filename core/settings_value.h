/* One setting's value, to and from text. */
#pragma once

#include "core/settings_table.h"

/* Part of a string that someone else owns. */
struct phrase {
    const char *start;
    size_t length;
};

enum { PHRASE_SHOWN_SIZE = 64, SETTING_NUMBER_SIZE = 24 };

struct phrase phrase_of(const char *text);

/* Drops the spaces, tabs and line ends at both ends. */
struct phrase phrase_trim(struct phrase phrase);

/* Takes the next word off a list that has commas or spaces between them. False at its end. */
bool phrase_next_word(struct phrase *list, struct phrase *word);

/* Writes the phrase for a message, cut short and without control characters. Returns `text`. */
const char *phrase_show(struct phrase phrase, char text[PHRASE_SHOWN_SIZE]);

/* Stores a value. On failure `settings` is unchanged, and the message says what the setting takes,
 * in words that follow its name. */
enum status setting_parse(const struct setting *setting, struct phrase value,
                          struct settings *settings);

/* The value as the user would write it. It may point into `settings` or `number`. */
const char *setting_format(const struct setting *setting, const struct settings *settings,
                           char number[SETTING_NUMBER_SIZE]);

bool setting_differs(const struct setting *setting, const struct settings *a,
                     const struct settings *b);
