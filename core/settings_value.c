#include "core/settings_value.h"

#include "core/settings_path.h"
#include "core/spelling.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { RANKS_REPORTED_BY_DEFAULT = 1024 };

static bool is_space(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

struct phrase phrase_of(const char *text)
{
    return (struct phrase){text, strlen(text)};
}

static void skip(struct phrase *phrase, size_t length)
{
    phrase->start += length;
    phrase->length -= length;
}

struct phrase phrase_trim(struct phrase phrase)
{
    while (phrase.length && is_space(phrase.start[0]))
        skip(&phrase, 1);
    while (phrase.length && is_space(phrase.start[phrase.length - 1]))
        phrase.length--;
    return phrase;
}

bool phrase_next_word(struct phrase *list, struct phrase *word)
{
    while (list->length && (is_space(list->start[0]) || list->start[0] == ','))
        skip(list, 1);
    *word = (struct phrase){list->start, 0};
    for (; list->length && !is_space(list->start[0]) && list->start[0] != ','; skip(list, 1))
        word->length++;
    return word->length > 0;
}

const char *phrase_show(struct phrase phrase, char text[PHRASE_SHOWN_SIZE])
{
    static const char more[] = "...";
    size_t used = 0;
    for (; phrase.length && used + sizeof "\\xff" + sizeof more <= PHRASE_SHOWN_SIZE;
         skip(&phrase, 1)) {
        /* Keywords are ASCII, so any other byte is likely the very thing that is wrong. */
        unsigned char byte = (unsigned char)phrase.start[0];
        used += (size_t)sprintf(text + used, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    snprintf(text + used, sizeof more, "%s", phrase.length ? more : "");
    return text;
}

/* Takes `letter` and the spaces after it, if it comes next. */
static bool take(struct phrase *text, char letter)
{
    struct phrase rest = phrase_trim(*text);
    if (!rest.length || rest.start[0] != letter)
        return false;
    skip(&rest, 1);
    *text = phrase_trim(rest);
    return true;
}

/* Appends the digits that come next to `*number`, which stops at its largest value. Returns how
 * many there were. */
static size_t take_digits(struct phrase *text, uint64_t *number)
{
    size_t count = 0;
    for (; text->length && text->start[0] >= '0' && text->start[0] <= '9'; skip(text, 1), count++)
        *number = *number >= UINT64_MAX / 10 ? UINT64_MAX
                                             : *number * 10 + (uint64_t)(text->start[0] - '0');
    return count;
}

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
    bool valid = take_digits(&rest, &number) > 0;
    while (valid && (take(&rest, ',') || take(&rest, '_')))
        valid = take_digits(&rest, &number) == 3;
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
    if (!take_digits(text, &range->first))
        return false;
    if (!take(text, '-'))
        range->last = range->first;
    else if (!take_digits(text, &range->last))
        return false;
    else if (take(text, ':')) {
        range->step = 0;
        take_digits(text, &range->step);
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
        if (!take(&list, ','))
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
                       shown, spelling_nearest(shown, keywords, count),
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
    case SETTING_PATH:
        break;
    }
    return parse_path(value, field);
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
