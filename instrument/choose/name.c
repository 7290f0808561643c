#include "instrument/choose/name.h"

#include "core/compiler.h"
#include "core/pattern_list.h"
#include "core/prefix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the C++ runtime, whose header is not C. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

size_t name_stem_length(const char *symbol)
{
    return symbol[0] == '.' ? strlen(symbol) : strcspn(symbol, ".@");
}

size_t name_nesting_length(const char *symbol)
{
    const char *suffix = symbol + name_stem_length(symbol);
    size_t digits = *suffix == '.' ? strspn(suffix + 1, "0123456789") : 0;
    return digits ? 1 + digits : 0;
}

enum symbol_role name_role(const char *symbol)
{
    static const char *const suffixes[] = {".cold", "._omp_fn", "._omp_cpyfn", ".omp_outlined",
                                           ".resolver"};
    static const char *const prefixes[] = {"_ZT", "_ZG", ".omp", NULL};
    const char *suffix = symbol + name_stem_length(symbol);
    for (size_t i = 0; *suffix && i < COUNT_OF(suffixes); i++)
        if (strstr(suffix, suffixes[i]))
            return SYMBOL_HELPER;
    if (has_any_prefix(symbol, prefixes))
        return SYMBOL_HELPER;
    return strstr(suffix, ".part.") ? SYMBOL_SPLIT_PART : SYMBOL_WHOLE;
}

/* Null if memory is short. `mark` lies between the names of a module and its procedure. */
static char *join_at(const char *module, const char *mark, const char *mark_text)
{
    char *joined;
    int length =
        asprintf(&joined, "%.*s::%s", (int)(mark - module), module, mark + strlen(mark_text));
    return length < 0 ? NULL : joined;
}

/* The name in the source, if the stem is mangled as g++ or gfortran do it; or null. */
static char *demangle(const char *stem)
{
    if (has_prefix(stem, "_Z"))
        return __cxa_demangle(stem, NULL, NULL, NULL);
    const char *mark = has_prefix(stem, "__") ? strstr(stem + 2, "_MOD_") : NULL;
    return mark ? join_at(stem + 2, mark, "_MOD_") : NULL;
}

/* The same for the Fortran of Flang and Intel, and for a procedure outside any module. Reports show
 * these as they are, since C may have such names too. */
static char *guess_fortran(const char *stem)
{
    size_t length = strlen(stem);
    const char *mark = has_prefix(stem, "_QM") ? strrchr(stem, 'P') : NULL;
    if (mark)
        return join_at(stem + strlen("_QM"), mark, "P");
    if (length < 2 || stem[0] == '_' || stem[length - 1] != '_' || strpbrk(stem, CAPITALS))
        return NULL;
    mark = strstr(stem, "_mp_");
    char *plain = mark && mark[strlen("_mp_")] ? join_at(stem, mark, "_mp_") : strdup(stem);
    if (plain)
        plain[strlen(plain) - 1] = '\0';
    return plain;
}

static void append(struct outline *outline, const char *text, size_t length)
{
    for (const char *end = text + length; text < end; text++) {
        const char *tag_end = *text == '[' && has_prefix(text, "[abi:") ? strchr(text, ']') : NULL;
        if (tag_end)
            text = tag_end;
        else if (*text != ' ')
            outline->text[outline->length++] = *text;
    }
}

static bool is_qualifier(const char *text)
{
    static const char *const words[] = {"const", "volatile"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (has_prefix(text, words[i]) && !pattern_is_word_letter(text[strlen(words[i])]))
            return true;
    return *text == '&';
}

/* Takes one piece of the name, and returns its length. What has come so far may turn out to be a
 * return type, or the function around a local class. */
static size_t take_piece(struct outline *outline, struct phrase text, size_t at,
                         bool keep_templates, bool *in_operator)
{
    const char *piece = text.start + at;
    size_t length = pattern_operator_length(text, at), before = outline->length;
    *in_operator |= length > 0;
    length = length ? length : pattern_group_length(text, at);
    if (length && *piece == '<' && !keep_templates)
        return length;
    length = length ? length : 1U + has_prefix(piece, "::");
    append(outline, piece, length);
    if (*piece == '(') {
        outline->parameters = before;
        outline->qualifiers = outline->length;
        *in_operator = false;
    } else if (*piece == ' ' && !*in_operator &&
               !(outline->qualifiers && is_qualifier(piece + 1))) {
        outline->starts[0] = outline->length;
        outline->start_count = 1;
        outline->qualifiers = 0;
    } else if (*piece == ':' && !*in_operator) {
        outline->start_count += outline->start_count < NAME_MOST_SCOPES;
        outline->starts[outline->start_count - 1] = outline->length;
        outline->qualifiers = 0;
    }
    return length;
}

static bool make_outline(struct outline *outline, const char *name, bool keep_templates)
{
    struct phrase text = phrase_of(name);
    *outline = (struct outline){.text = malloc(text.length + 1), .start_count = 1};
    if (!outline->text)
        return false;
    bool in_operator = false;
    for (size_t at = 0; at < text.length;)
        at += take_piece(outline, text, at, keep_templates, &in_operator);
    outline->text[outline->length] = '\0';
    if (!outline->qualifiers)
        outline->parameters = outline->qualifiers = outline->length;
    return true;
}

bool name_make(struct name *name, const char *symbol)
{
    *name = (struct name){.shown = strndup(symbol, name_stem_length(symbol))};
    if (!name->shown)
        return false;
    char *demangled = demangle(name->shown);
    char *guessed = demangled ? NULL : guess_fortran(name->shown);
    name->is_fortran = guessed || (demangled && !has_prefix(symbol, "_Z"));
    if (demangled) {
        free(name->shown);
        name->shown = demangled;
    }
    bool made = make_outline(&name->full, name->shown, true) &&
                make_outline(&name->bare, guessed ? guessed : name->shown, false);
    free(guessed);
    return made;
}

void name_free(struct name *name)
{
    free(name->shown);
    free(name->full.text);
    free(name->bare.text);
    *name = (struct name){0};
}
