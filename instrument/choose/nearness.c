#include "instrument/choose/nearness.h"

#include "core/compiler.h"
#include "core/pattern_list.h"
#include "core/prefix.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_SLIPS = 3, LETTERS_PER_SLIP = 4 };

/* The length of `::`, or of what other languages write for it, if that is at `at`; or 0. */
static size_t scope_mark_length(struct phrase text, size_t at)
{
    static const char *const marks[] = {"::", "->", ":", ".", "%"};
    if (at == 0 ||
        (at >= strlen("operator") && pattern_operator_length(text, at - strlen("operator"))))
        return 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (has_prefix(text.start + at, marks[i]))
            return strlen(marks[i]);
    return 0;
}

struct likeness likeness_of(const struct pattern *pattern)
{
    struct likeness likeness = {0};
    struct phrase text = phrase_of(pattern->plain + pattern->name_start);
    size_t length = 0, letters = 0;
    for (size_t at = 0; at < text.length && length + strlen("::") < LIKENESS_SIZE; at++) {
        char letter = text.start[at];
        size_t group = letter == '<' || letter == '(' ? pattern_group_length(text, at) : 0;
        if (group && letter == '(' && at > 0)
            break;
        if (group) {
            at += group - 1;
            continue;
        }
        size_t mark = scope_mark_length(text, at);
        if (mark) {
            at += mark - 1;
            likeness.typed[length++] = ':';
            likeness.typed[length++] = ':';
            likeness.scopes++;
            likeness.last = length;
            continue;
        }
        likeness.typed[length++] = letter;
        letters += pattern_is_word_letter(letter);
    }
    size_t slips = letters / LETTERS_PER_SLIP;
    likeness.slips = slips < MOST_SLIPS ? (unsigned)slips : MOST_SLIPS;
    return likeness;
}

static bool same_letter(char one, char other)
{
    return one == other || ((one ^ other) == 0x20 && (one | 0x20) >= 'a' && (one | 0x20) <= 'z');
}

static bool holds_pair(const char *text, const char *pair)
{
    for (; *text; text++)
        if (same_letter(text[0], pair[0]) && same_letter(text[1], pair[1]))
            return true;
    return false;
}

/* Whether at most `spare` pairs of neighbouring letters of `typed` are not in the symbol. */
static bool holds_most_pairs(const char *symbol, const char *typed, unsigned spare)
{
    for (; typed[0] && typed[1]; typed++)
        if (pattern_is_word_letter(typed[0]) && pattern_is_word_letter(typed[1]) &&
            !holds_pair(symbol, typed) && spare-- == 0)
            return false;
    return true;
}

bool nearness_is_possible(const struct likeness *likeness, const char *symbol)
{
    enum { PAIRS_PER_SLIP = 2 };
    const char *last = likeness->typed + likeness->last;
    return has_prefix(last, "operator") ||
           holds_most_pairs(symbol, likeness->typed, PAIRS_PER_SLIP * likeness->slips + 1) ||
           strcasestr(symbol, last);
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. Wildcards cost nothing. */
static unsigned count_edits(const char *typed, struct phrase name)
{
    unsigned rows[3][LIKENESS_SIZE] = {{0}};
    size_t length = strlen(typed);
    for (size_t j = 1; j <= length; j++)
        rows[0][j] = rows[0][j - 1] + (typed[j - 1] != '*');
    for (size_t i = 1; i <= name.length; i++) {
        unsigned *row = rows[i % 3], *above = rows[(i + 2) % 3], *far_above = rows[(i + 1) % 3];
        char letter = name.start[i - 1];
        row[0] = (unsigned)i;
        for (size_t j = 1; j <= length; j++) {
            char wanted = typed[j - 1];
            row[j] = MIN(above[j], row[j - 1]) + (wanted != '*');
            row[j] = MIN(row[j], above[j - 1] + (wanted != '?' && !same_letter(wanted, letter)));
            if (i > 1 && j > 1 && same_letter(wanted, name.start[i - 2]) &&
                same_letter(typed[j - 2], letter))
                row[j] = MIN(row[j], far_above[j - 2] + 1);
        }
    }
    return rows[name.length % 3][length];
}

static struct phrase last_scopes(const struct outline *outline, size_t scopes)
{
    size_t index = scopes < outline->start_count ? outline->start_count - 1 - scopes : 0;
    return (struct phrase){outline->text + outline->starts[index],
                           outline->parameters - outline->starts[index]};
}

/* In half edits, so that a name which holds the pattern ranks between one slip and two. */
unsigned nearness_of(const struct likeness *likeness, const struct name *name)
{
    enum { HOLDS_IT = 3, IN_OTHER_SCOPE = 2 * MOST_SLIPS + 1 };
    const struct outline *bare = &name->bare;
    unsigned edits = count_edits(likeness->typed, last_scopes(bare, likeness->scopes));
    unsigned distance = edits <= likeness->slips ? 2 * edits : NEARNESS_FAR;
    const char *found = strcasestr(bare->text + bare->starts[0], likeness->typed);
    if (likeness->slips && found && found < bare->text + bare->parameters)
        distance = MIN(distance, HOLDS_IT);
    const char *last = likeness->typed + likeness->last;
    if (likeness->scopes && !strchr(last, '*') && count_edits(last, last_scopes(bare, 0)) == 0)
        distance = MIN(distance, IN_OTHER_SCOPE + edits);
    return distance;
}

bool nearness_is_scope(const struct likeness *likeness, const struct name *name)
{
    const struct outline *bare = &name->bare;
    size_t length = strlen(likeness->typed);
    for (size_t i = 0; i + 1 < bare->start_count; i++) {
        const char *scope = bare->text + bare->starts[i];
        if ((name->is_fortran ? strncasecmp : strncmp)(scope, likeness->typed, length) == 0 &&
            has_prefix(scope + length, "::"))
            return true;
    }
    return false;
}
