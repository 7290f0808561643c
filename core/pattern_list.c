#include "core/pattern_list.h"

#include "core/compiler.h"

#include <string.h>

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static size_t skip_blanks(struct phrase text, size_t at)
{
    while (at < text.length && is_one_of(text.start[at], " \t"))
        at++;
    return at;
}

size_t pattern_operator_length(struct phrase text, size_t at)
{
    static const char *const symbols[] = {"<=>", "<<", ">>", "->", "()", "[]", "<", ">", ","};
    size_t end = at + strlen("operator");
    if (text.start[at] != 'o' || !phrase_has_at(text, at, "operator") ||
        (at > 0 && pattern_is_word_letter(text.start[at - 1])) ||
        (end < text.length && pattern_is_word_letter(text.start[end])))
        return 0;
    size_t symbol = skip_blanks(text, end);
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (phrase_has_at(text, symbol, symbols[i]))
            return symbol + strlen(symbols[i]) - at;
    return end - at;
}

/* Inside parentheses, `<` and `>` may be comparisons. */
size_t pattern_group_length(struct phrase text, size_t at)
{
    enum { LONGEST_GROUP = 16384 };
    static const char opening[] = "(<[{", closing[] = ")>]}";
    char open = text.start[at];
    if (!is_one_of(open, opening))
        return 0;
    char close = closing[strchr(opening, open) - opening];
    size_t depth = 0, parentheses = 0;
    for (size_t i = at; i < text.length && i - at < LONGEST_GROUP; i++) {
        char letter = text.start[i];
        size_t skipped = pattern_operator_length(text, i);
        if (is_one_of(letter, "\r\n"))
            break;
        if (skipped)
            i += skipped - 1;
        else if (open == '<' && is_one_of(letter, "()"))
            parentheses += letter == '(' ? 1 : -1;
        else if (!parentheses && letter == open)
            depth++;
        else if (!parentheses && letter == close && --depth == 0)
            return i + 1 - at;
    }
    return 0;
}

/* The length of what starts at `at` and must stay in one piece. */
static size_t piece_length(struct phrase text, size_t at)
{
    if (text.start[at] == '\\' && at + 1 < text.length && !is_one_of(text.start[at + 1], "\r\n"))
        return 2;
    size_t length = pattern_operator_length(text, at);
    length = length ? length : pattern_group_length(text, at);
    return length ? length : 1;
}

/* The length of the rest of the line, up to a comma, a semicolon or a comment. */
static size_t item_length(struct phrase text, bool *is_plain)
{
    size_t at = 0;
    *is_plain = true;
    while (at < text.length && !is_one_of(text.start[at], ",;\r\n") &&
           !(text.start[at] == '#' && is_one_of(text.start[at - 1], " \t"))) {
        *is_plain &= !is_one_of(text.start[at], "(<") && !pattern_operator_length(text, at);
        at += piece_length(text, at);
    }
    return at;
}

static size_t first_name_length(struct phrase item)
{
    for (size_t at = 1; at < item.length; at++) {
        size_t next = skip_blanks(item, at);
        if (next > at && next < item.length && !is_one_of(item.start[at - 1], ":@!") &&
            !is_one_of(item.start[next], ":@["))
            return at;
        at = next;
    }
    return item.length;
}

static size_t skip_separators(struct phrase text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t at = 0;
    for (bool in_comment = false; at < text.length; at++) {
        char letter = text.start[at];
        in_comment = letter == '#' || (in_comment && !is_one_of(letter, "\r\n"));
        if (phrase_has_at(text, at, byte_order_mark))
            at += strlen(byte_order_mark) - 1;
        else if (!in_comment && !is_one_of(letter, ",; \t\r\n"))
            break;
    }
    return at;
}

/* Quotes that were meant for a shell end up in files and in variables. */
static struct phrase without_quotes(struct phrase item)
{
    bool is_quoted = item.length >= 2 && is_one_of(item.start[0], "'\"") &&
                     item.start[item.length - 1] == item.start[0];
    return is_quoted ? phrase_trim((struct phrase){item.start + 1, item.length - 2}) : item;
}

bool pattern_list_next(struct phrase *list, struct phrase *pattern)
{
    size_t skipped = skip_separators(*list);
    struct phrase rest = {list->start + skipped, list->length - skipped};
    bool is_plain;
    struct phrase item = {rest.start, item_length(rest, &is_plain)};
    if (is_plain)
        item.length = first_name_length(item);
    *list = (struct phrase){rest.start + item.length, rest.length - item.length};
    *pattern = without_quotes(phrase_trim(item));
    return item.length > 0;
}

const char *pattern_problem(struct phrase pattern)
{
    phrase_take(&pattern, '!');
    if (!pattern.length)
        return "names no function";
    if (pattern.start[0] == '@')
        return "has nothing before its @. For all of a library's functions, write *@LIBRARY";
    if (pattern.start[pattern.length - 1] == '@')
        return "names no library after its @";
    if (is_one_of(pattern.start[0], "'\"") || pattern.start[pattern.length - 1] == '\'')
        return "has a stray quote";
    /* In `f(int, *`, the star would become a pattern of its own, and choose everything. */
    bool is_open = false;
    for (size_t at = 0; at < pattern.length && pattern.start[at] != '@';
         at += piece_length(pattern, at)) {
        char letter = pattern.start[at];
        if ((unsigned char)letter < ' ' && letter != '\t')
            return "holds a control character";
        if (is_one_of(letter, "(<") && !pattern_group_length(pattern, at))
            is_open = true;
        else if (letter == '*')
            is_open = false;
    }
    return is_open ? "has a bracket that is not closed, as in solve(int, *)" : NULL;
}
