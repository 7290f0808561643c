#include "core/phrase.h"

#include <stdio.h>
#include <string.h>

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

bool phrase_has_at(struct phrase text, size_t at, const char *word)
{
    return text.length - at >= strlen(word) && memcmp(text.start + at, word, strlen(word)) == 0;
}

bool phrase_take(struct phrase *text, char letter)
{
    struct phrase rest = phrase_trim(*text);
    if (!rest.length || rest.start[0] != letter)
        return false;
    skip(&rest, 1);
    *text = phrase_trim(rest);
    return true;
}

size_t phrase_take_digits(struct phrase *text, uint64_t *number)
{
    size_t count = 0;
    for (; text->length && text->start[0] >= '0' && text->start[0] <= '9'; skip(text, 1), count++)
        *number = *number >= UINT64_MAX / 10 ? UINT64_MAX
                                             : *number * 10 + (uint64_t)(text->start[0] - '0');
    return count;
}
