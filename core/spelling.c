#include "core/spelling.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST = 64, SHORTEST_PART = 3 };

static int fold(char letter)
{
    if (letter == '-')
        return '_';
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool same_letters(const char *one, const char *other, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (fold(one[i]) != fold(other[i]))
            return false;
    return true;
}

bool spelling_matches(const char *word, size_t length, const char *keyword)
{
    return strlen(keyword) == length && same_letters(word, keyword, length);
}

static bool contains(const char *whole, size_t whole_length, const char *part, size_t length)
{
    for (size_t start = 0; length >= SHORTEST_PART && start + length <= whole_length; start++)
        if (same_letters(whole + start, part, length))
            return true;
    return false;
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static size_t count_edits(const char *from, size_t from_length, const char *to, size_t to_length)
{
    uint8_t edits[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t j = 0; j <= to_length; j++)
        edits[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= from_length; i++) {
        edits[i][0] = (uint8_t)i;
        for (size_t j = 1; j <= to_length; j++) {
            size_t best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = MIN(best, edits[i - 1][j - 1] + (fold(from[i - 1]) != fold(to[j - 1])));
            if (i > 1 && j > 1 && fold(from[i - 1]) == fold(to[j - 2]) &&
                fold(from[i - 2]) == fold(to[j - 1]))
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[from_length][to_length];
}

/* In half edits, so that a word cut short or run on ranks between one slip and two. */
static size_t distance(const char *word, const char *keyword)
{
    size_t length = strnlen(word, LONGEST);
    size_t keyword_length = strnlen(keyword, LONGEST);
    size_t halves = 2 * count_edits(word, length, keyword, keyword_length);
    bool part = contains(keyword, keyword_length, word, length) ||
                contains(word, length, keyword, keyword_length);
    return part ? MIN(halves, 3) : halves;
}

const char *spelling_nearest(const char *word, const char *const keywords[], size_t count)
{
    const char *nearest = NULL;
    size_t shortest = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t candidate = distance(word, keywords[i]);
        if (candidate < shortest) {
            shortest = candidate;
            nearest = keywords[i];
        }
    }
    return nearest;
}
