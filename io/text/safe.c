#include "io/text/safe.h"

#include "core/compiler.h"

#include <string.h>

static const char cut_mark[] = "...";
enum { CUT_WIDTH = sizeof cut_mark - 1 };

bool text_is_control(gunichar character)
{
    bool separates_or_overrides = character >= 0x2028 && character <= 0x202e;
    bool isolates = character >= 0x2066 && character <= 0x2069;
    return g_unichar_iscntrl(character) || separates_or_overrides || isolates;
}

/* The length of the printable ASCII that text starts with: nearly always all of it. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

static void append_character(GString *text, gunichar character)
{
    if (!text_is_control(character))
        g_string_append_unichar(text, character);
    else if (character == '\n')
        g_string_append(text, "\\n");
    else if (character == '\t')
        g_string_append(text, "\\t");
    else
        g_string_append_printf(text, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
}

void text_append_safe(GString *text, const char *bytes)
{
    size_t plain = plain_length(bytes);
    g_string_append_len(text, bytes, (gssize)plain);
    if (!bytes[plain])
        return;
    g_autofree char *valid = g_utf8_make_valid(bytes + plain, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        append_character(text, g_utf8_get_char(at));
}

char *text_safe(const char *bytes)
{
    GString *text = g_string_new(NULL);
    text_append_safe(text, bytes);
    return g_string_free(text, FALSE);
}

char *text_quote(const char *bytes)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:@";
    g_autofree char *safe = text_safe(bytes);
    return *safe && !safe[strspn(safe, plain)] ? g_steal_pointer(&safe) : g_shell_quote(safe);
}

static int cells_at(const char *safe)
{
    gunichar character = g_utf8_get_char(safe);
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

int text_width(const char *safe)
{
    int width = (int)plain_length(safe);
    for (const char *at = safe + width; *at; at = g_utf8_next_char(at))
        width += cells_at(at);
    return width;
}

size_t text_prefix(const char *safe, int width)
{
    const char *at = safe;
    for (; *at && cells_at(at) <= width; at = g_utf8_next_char(at))
        width -= cells_at(at);
    return (size_t)(at - safe);
}

/* The end gets the larger part, because a label ends with its function, file and line. */
static char *cut_middle(const char *safe, int width)
{
    if (width <= CUT_WIDTH)
        return g_strndup(safe, text_prefix(safe, width));
    int head = (width - CUT_WIDTH) * 2 / 5;
    int excess = text_width(safe) - (width - CUT_WIDTH - head);
    const char *tail = safe;
    for (; *tail && (excess > 0 || cells_at(tail) == 0); tail = g_utf8_next_char(tail))
        excess -= cells_at(tail);
    return g_strdup_printf("%.*s%s%s", (int)text_prefix(safe, head), safe, cut_mark, tail);
}

/* In the order in which a reader can best spare them. */
static const struct {
    const char *pattern, *replacement;
} abbreviations[] = {
    {"(?<=\\w)(<(?:[^<>]++|(?1))*+>)", "<...>"},                  /* template arguments */
    {"(?<=[\\w>])(?!\\(\\))(\\((?:[^()]++|(?1))*+\\))", "(...)"}, /* parameters */
    {"\\b(?:\\w++::)+(?=\\w++(?:<\\.{3}>)?::)", ""},              /* all scopes but the last */
    {"(?<=[\\w>])\\((?:\\.{3})?\\)(?: const)?", ""},              /* what is left of parameters */
    {"(?<!\\bat) [^ +]++(?=\\+0x[0-9a-f])", " "},                 /* a module after a function */
    {"\\b\\w++(?:<\\.{3}>)?::", ""},                              /* the last scope */
};

/* Leaves the text as it is unless that makes it shorter. */
static void abbreviate(char *text, size_t step)
{
    static GRegex *compiled[COUNT_OF(abbreviations)];
    if (!compiled[step])
        compiled[step] = g_regex_new(abbreviations[step].pattern, 0, 0, NULL);
    g_autofree char *shorter = g_regex_replace_literal(compiled[step], text, -1, 0,
                                                       abbreviations[step].replacement, 0, NULL);
    if (shorter && strlen(shorter) < strlen(text))
        memcpy(text, shorter, strlen(shorter) + 1);
}

char *text_function_name(const char *safe)
{
    enum { STEPS_TO_NAME = 4 };
    char *text = g_strdup(safe);
    for (size_t step = 0; step < STEPS_TO_NAME; step++)
        abbreviate(text, step);
    return text;
}

char *text_shorten(const char *bytes, int width)
{
    g_autofree char *text = text_safe(bytes);
    for (size_t step = 0; step < COUNT_OF(abbreviations) && text_width(text) > width; step++)
        abbreviate(text, step);
    return text_width(text) <= width ? g_steal_pointer(&text) : cut_middle(text, width);
}
