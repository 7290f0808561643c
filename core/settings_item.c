#include "core/settings_item.h"

#include "core/prefix.h"
#include "core/settings_table.h"
#include "core/spelling.h"

#include <string.h>

static const char SEPARATORS[] = ",\r\n";

/* Text from a web page or a word processor has no-break spaces, which look like the plain one. */
static size_t length_of_blank(const char *text)
{
    static const char *const blanks[] = {" ",      "\t",     "\u00a0", "\u2007",
                                         "\u2009", "\u202f", "\u3000"};
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (has_prefix(text, blanks[i]))
            return strlen(blanks[i]);
    return 0;
}

static const char *skip_blanks(const char *text)
{
    while (length_of_blank(text))
        text += length_of_blank(text);
    return text;
}

/* What lies between the two, less the blanks at either end. */
static struct phrase trim(const char *start, const char *end)
{
    const char *first = skip_blanks(start), *last = first;
    for (const char *at = first; at < end; at = skip_blanks(at))
        last = ++at;
    return phrase_trim((struct phrase){first, (size_t)(last - first)});
}

static bool names_view(struct phrase word)
{
    const struct setting *report = setting_find("report", strlen("report"));
    for (size_t i = 0; report->keyword(i); i++)
        if (spelling_matches(word.start, word.length, report->keyword(i)))
            return true;
    return false;
}

/* Skips to the first of `ends`, or to the blanks before a comment. */
static const char *skip_to(const char *text, const char *ends)
{
    while (*text && !strchr(ends, *text)) {
        const char *next = skip_blanks(text);
        if (next > text && *next == '#')
            break;
        text = next > text ? next : text + 1;
    }
    return text;
}

const char *settings_skip_mark(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return has_prefix(text, mark) ? text + strlen(mark) : text;
}

/* Where files were joined, any line may start with a byte order mark. */
const char *settings_item_next(const char *text)
{
    for (;;) {
        text += strspn(text, ", \t\r\n");
        if (*text == '#')
            text += strcspn(text, "\r\n");
        else if (length_of_blank(text))
            text = skip_blanks(text);
        else if (settings_skip_mark(text) != text)
            text = settings_skip_mark(text);
        else
            return text;
    }
}

static size_t length_of_name(const char *item)
{
    return *item == '#' ? 0 : (size_t)(skip_to(item, "=,\r\n") - item);
}

/* No setting is named like a rank, a PAPI event or a view. */
static bool continues_list(const char *item)
{
    size_t length = length_of_name(item);
    return strspn(item, "0123456789") || memchr(item, ':', length) ||
           (item[length] != '=' && names_view(trim(item, item + length))) ||
           (length > strlen("papi_") && spelling_matches(item, strlen("papi_"), "papi_"));
}

/* A comma may belong to the value, as in 0-3,17. */
static const char *end_of_plain_value(const char *text)
{
    for (;; text++) {
        text = skip_to(text, SEPARATORS);
        if (*text != ',' || !continues_list(skip_blanks(text + 1)))
            return text;
    }
}

/* Reads the value at `*text`, and leaves that at the end of the item, on failure too. */
static enum status take_value(const char **text, struct phrase *value)
{
    const char *start = skip_blanks(*text);
    if (*start != '"' && *start != '\'') {
        const char *end = end_of_plain_value(*text);
        *value = trim(*text, end);
        *text = end;
        return STATUS_OK;
    }
    const char *quote = strchr(start + 1, *start);
    const char *after = quote ? quote + 1 : strchr(start, '\0');
    *text = skip_to(after, SEPARATORS);
    if (quote && *text <= skip_blanks(after)) {
        *value = (struct phrase){start + 1, (size_t)(quote - start - 1)};
        return STATUS_OK;
    }
    char shown[PHRASE_SHOWN_SIZE];
    return status_fail(STATUS_BAD_INPUT, "%s %s",
                       phrase_show((struct phrase){start, (size_t)(*text - start)}, shown),
                       quote ? "needs a comma after its closing quote" : "has no closing quote");
}

enum status settings_item_read(const char **text, struct phrase *name, struct phrase *value)
{
    const char *end = *text + length_of_name(*text);
    *name = trim(*text, end);
    *value = (struct phrase){NULL, 0};
    *text = end;
    if (**text != '=')
        return STATUS_OK;
    ++*text;
    return take_value(text, value);
}
