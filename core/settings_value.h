/* One setting's value, to and from text. */
#pragma once

#include "core/phrase.h"
#include "core/settings_table.h"

enum { SETTING_NUMBER_SIZE = 24 };

/* Stores a value. On failure `settings` is unchanged, and the message says what the setting takes,
 * in words that follow its name. */
enum status setting_parse(const struct setting *setting, struct phrase value,
                          struct settings *settings);

/* The value as the user would write it. It may point into `settings` or `number`. */
const char *setting_format(const struct setting *setting, const struct settings *settings,
                           char number[SETTING_NUMBER_SIZE]);

bool setting_differs(const struct setting *setting, const struct settings *a,
                     const struct settings *b);

/* Whether `text` is a value that `report_ranks` takes. */
bool settings_is_rank_list(const char *text);

/* Whether a value of `report_ranks` chooses `rank`. */
bool settings_chooses_rank(const char *report_ranks, int rank);
