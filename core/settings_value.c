#include "core/settings_value.h"

#include "core/pattern_list.h"
#include "core/settings_path.h"
#include "core/spelling.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { RANKS_REPORTED_BY_DEFAULT = 1024 };

static enum status parse_switch(struct phrase value, bool *field)
{
    static const char *const words[] = {"off", "on", "no", "yes", "false", "true", "0", "1"};
    enum { SUGGESTED = 6 };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (spelling_matches(value.start, value.length, words[i])) {
            *field = i % 2;
            return STATUS_OK;
        }
    char shown[PHRASE_SHOWN_SIZE];
    phrase_show(value, shown);
    return status_fail(STATUS_BAD_INPUT, "takes on or off, not '%s' (did you mean '%s'?)", shown,
                       spelling_nearest(shown, words, SUGGESTED));
}

static enum status parse_count(const struct setting *setting, struct phrase value, uint64_t *field)
{
    struct phrase rest = value;
    uint64_t number = 0;
    bool valid = phrase_take_digits(&rest, &number) > 0;
    while (valid && (phrase_take(&rest, ',') || phrase_take(&rest, '_')))
        valid = phrase_take_digits(&rest, &number) == 3;
    if (valid && !rest.length && number >= setting->least && number <= setting->most) {
        *field = number;
        return STATUS_OK;
    }
    char shown[PHRASE_SHOWN_SIZE];
    return status_fail(STATUS_BAD_INPUT,
                       "takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                       setting->least, setting->most, phrase_show(value, shown));
}

static enum status store_text(struct phrase value, char *field, size_t size)
{
    if (value.length >= size)
        return status_fail(STATUS_BAD_INPUT, "takes at most %zu bytes, not %zu", size - 1,
                           value.length);
    memcpy(field, value.start, value.length);
    memset(field + value.length, 0, size - value.length);
    return STATUS_OK;
}

static bool means_off(struct phrase value)
{
    bool on = true;
    return spelling_matches(value.start, value.length, "none") ||
           (parse_switch(value, &on) == STATUS_OK && !on);
}

static enum status parse_path(struct phrase value, char *field)
{
    char path[PATH_MAX];
    enum status status = settings_path_expand(value, PATH_START, path);
    return status ? status : store_text(phrase_of(path), field, PATH_MAX);
}

struct range {
    uint64_t first, last, step;
};

/* Takes FIRST, FIRST-LAST or FIRST-LAST:STEP. */
static bool take_range(struct phrase *text, struct range *range)
{
    *range = (struct range){.step = 1};
    if (!phrase_take_digits(text, &range->first))
        return false;
    if (!phrase_take(text, '-'))
        range->last = range->first;
    else if (!phrase_take_digits(text, &range->last))
        return false;
    else if (phrase_take(text, ':')) {
        range->step = 0;
        phrase_take_digits(text, &range->step);
    }
    return range->first <= range->last && range->last <= INT_MAX && range->step > 0;
}

/* Returns whether `list` is well formed, and says in `*chosen` whether it has `rank`. */
static bool scan_ranks(struct phrase list, uint64_t rank, bool *chosen)
{
    list = phrase_trim(list);
    *chosen = list.length ? spelling_matches(list.start, list.length, "all")
                          : rank < RANKS_REPORTED_BY_DEFAULT;
    if (*chosen || spelling_matches(list.start, list.length, "none"))
        return true;
    while (list.length) {
        struct range range;
        if (!take_range(&list, &range))
            return false;
        if (rank >= range.first && rank <= range.last && (rank - range.first) % range.step == 0)
            *chosen = true;
        if (!phrase_take(&list, ','))
            list = phrase_trim(list);
    }
    return true;
}

bool settings_is_rank_list(const char *text)
{
    bool chosen;
    return scan_ranks(phrase_of(text), 0, &chosen);
}

bool settings_chooses_rank(const char *report_ranks, int rank)
{
    bool chosen;
    return rank >= 0 && scan_ranks(phrase_of(report_ranks), (uint64_t)rank, &chosen) && chosen;
}

static enum status parse_ranks(struct phrase value, char *field)
{
    bool chosen;
    if (scan_ranks(value, 0, &chosen))
        return store_text(value, field, SETTING_TEXT_SIZE);
    char shown[PHRASE_SHOWN_SIZE];
    return status_fail(STATUS_BAD_INPUT, "takes all, none or a list such as 0-3,17, not '%s'",
                       phrase_show(value, shown));
}

/* `keywords` has `count` and room for SETTING_MOST_KEYWORDS. */
static const char *suggest(const struct setting *setting, const char *word, const char **keywords,
                           size_t count)
{
    const struct setting_hint *hint;
    for (hint = setting->hints; hint && hint->word && count < SETTING_MOST_KEYWORDS; hint++)
        keywords[count++] = hint->word;
    const char *nearest = spelling_nearest(word, keywords, count);
    for (hint = setting->hints; hint && hint->word; hint++)
        if (hint->word == nearest)
            return hint->keyword;
    return nearest;
}

static enum status find_keyword(const struct setting *setting, struct phrase word, size_t *index)
{
    const char *keywords[SETTING_MOST_KEYWORDS];
    size_t count = 0;
    for (; count < SETTING_MOST_KEYWORDS && (keywords[count] = setting->keyword(count)); count++)
        if (spelling_matches(word.start, word.length, keywords[count])) {
            *index = count;
            return STATUS_OK;
        }
    char shown[PHRASE_SHOWN_SIZE], all[SETTING_DESCRIPTION_SIZE];
    phrase_show(word, shown);
    return status_fail(STATUS_BAD_INPUT, "does not take '%s' (did you mean '%s'?). It takes %s",
                       shown, suggest(setting, shown, keywords, count),
                       setting_keywords(setting, all));
}

static enum status parse_keywords(const struct setting *setting, struct phrase list, char *field)
{
    bool chosen[SETTING_MOST_KEYWORDS] = {0};
    for (struct phrase word; phrase_next_word(&list, &word);) {
        size_t index = 0;
        if (spelling_matches(word.start, word.length, "none") ||
            spelling_matches(word.start, word.length, "off"))
            continue;
        if (find_keyword(setting, word, &index))
            return STATUS_BAD_INPUT;
        chosen[index] = true;
    }
    char *end = memset(field, 0, SETTING_TEXT_SIZE);
    for (size_t i = 0; i < SETTING_MOST_KEYWORDS; i++)
        if (chosen[i])
            end = stpcpy(stpcpy(end, end == field ? "" : ","), setting->keyword(i));
    return STATUS_OK;
}

static enum status parse_patterns(struct phrase value, char *field)
{
    if (value.length >= SETTING_PATTERNS_SIZE)
        return status_fail(STATUS_BAD_INPUT,
                           "takes at most %d bytes, not %zu. Put more patterns in a file, and name "
                           "that with --instrument-file",
                           SETTING_PATTERNS_SIZE - 1, value.length);
    char shown[PHRASE_SHOWN_SIZE];
    for (struct phrase list = value, pattern; pattern_list_next(&list, &pattern);)
        if (pattern_problem(pattern))
            return status_fail(STATUS_BAD_INPUT, "does not take '%s', which %s",
                               phrase_show(pattern, shown), pattern_problem(pattern));
    if (spelling_matches(value.start, value.length, "none"))
        value.length = 0;
    return store_text(value, field, SETTING_PATTERNS_SIZE);
}

enum status setting_parse(const struct setting *setting, struct phrase value,
                          struct settings *settings)
{
    void *field = (char *)settings + setting->offset;
    switch (setting->kind) {
    case SETTING_SWITCH:
        return parse_switch(phrase_trim(value), field);
    case SETTING_COUNT:
        return parse_count(setting, phrase_trim(value), field);
    case SETTING_RANKS:
        return parse_ranks(phrase_trim(value), field);
    case SETTING_NAMES:
        if (setting->keyword)
            return parse_keywords(setting, value, field);
        return store_text(phrase_trim(value), field, SETTING_TEXT_SIZE);
    case SETTING_PATTERNS:
        return parse_patterns(phrase_trim(value), field);
    case SETTING_PATH:
        break;
    }
    bool off = setting->can_be_off && means_off(phrase_trim(value));
    return parse_path(off ? phrase_of(SETTING_OFF) : value, field);
}

const char *setting_format(const struct setting *setting, const struct settings *settings,
                           char number[SETTING_NUMBER_SIZE])
{
    const void *field = (const char *)settings + setting->offset;
    switch (setting->kind) {
    case SETTING_SWITCH:
        return *(const bool *)field ? "on" : "off";
    case SETTING_COUNT:
        snprintf(number, SETTING_NUMBER_SIZE, "%" PRIu64, *(const uint64_t *)field);
        return number;
    case SETTING_PATH:
    case SETTING_RANKS:
    case SETTING_NAMES:
    case SETTING_PATTERNS:
        break;
    }
    return field;
}

bool setting_differs(const struct setting *setting, const struct settings *a,
                     const struct settings *b)
{
    char left[SETTING_NUMBER_SIZE], right[SETTING_NUMBER_SIZE];
    return strcmp(setting_format(setting, a, left), setting_format(setting, b, right)) != 0;
}
