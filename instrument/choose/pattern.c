#include "instrument/choose/pattern.h"

#include "core/compiler.h"
#include "core/pattern_list.h"
#include "core/prefix.h"
#include "core/spelling.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of what other tools print after a name, as in `f[abi:cxx11]() [clone .isra.0]`. */
static size_t tag_length(struct phrase text, size_t at)
{
    bool is_tag = phrase_has_at(text, at, "[abi:") || phrase_has_at(text, at, "[clone ");
    return is_tag ? pattern_group_length(text, at) : 0;
}

static char *make_plain(struct phrase text)
{
    char *plain = calloc(text.length + 1, 1), *end = plain;
    for (size_t at = 0; plain && at < text.length; at++) {
        if (tag_length(text, at))
            at += tag_length(text, at) - 1;
        else if (text.start[at] != ' ' && text.start[at] != '\t')
            *end++ = text.start[at];
    }
    for (char *empty; plain && (empty = strstr(plain, "(void)"));)
        memmove(empty + 1, empty + strlen("(void"), strlen(empty + strlen("(void")) + 1);
    return plain;
}

/* The brackets of `operator[]` hold no set of letters. */
static char *make_glob(const char *plain)
{
    char *glob = calloc(2 * strlen(plain) + 1, 1), *end = glob;
    for (const char *letter = plain; glob && *letter; letter++) {
        if (letter[0] == '[' && letter[1] == ']' && (letter == plain || letter[-1] != '\\'))
            *end++ = '\\';
        *end++ = *letter;
    }
    return glob;
}

/* Whether the letters might be, or span, words that mangling replaces by codes. */
static bool may_be_encoded(struct phrase word)
{
    static const char *const coded[] = {"std",
                                        "allocator",
                                        "string",
                                        "stream",
                                        "basic_",
                                        "traits",
                                        "char",
                                        "const",
                                        "volatile",
                                        "void",
                                        "bool",
                                        "short",
                                        "int",
                                        "long",
                                        "signed",
                                        "float",
                                        "double",
                                        "anonymous",
                                        "namespace",
                                        "lambda",
                                        "unnamed",
                                        "operator",
                                        "new",
                                        "delete",
                                        "decltype",
                                        "auto",
                                        "true",
                                        "false",
                                        "_Complex",
                                        "nullptr",
                                        "TLS",
                                        "function",
                                        "unsigned",
                                        "restrict",
                                        "__int128",
                                        "wchar_t",
                                        "char_traits",
                                        "basic_string",
                                        "basic_istream",
                                        "basic_ostream",
                                        "basic_iostream",
                                        "__float128",
                                        "type",
                                        "__vector",
                                        "noexcept"};
    char text[NAME_MAX];
    snprintf(text, sizeof text, "%.*s", (int)word.length, word.start);
    for (size_t i = 0; i < COUNT_OF(coded); i++)
        if (strstr(coded[i], text) || strstr(text, coded[i]))
            return true;
    return word.start[0] >= '0' && word.start[0] <= '9';
}

/* Takes the longest word before any bracket. */
static char *make_clue(struct phrase text)
{
    struct phrase best = {"", 0};
    for (size_t at = 0; at < text.length && !strchr("(<[{", text.start[at]); at++) {
        struct phrase word = {text.start + at, 0};
        for (; at < text.length && pattern_is_word_letter(text.start[at]); at++)
            word.length++;
        if (word.length > best.length && !may_be_encoded(word))
            best = word;
        at -= word.length > 0;
    }
    return strndup(best.start, best.length);
}

static bool has_return_type(struct phrase text)
{
    for (size_t at = 0; at < text.length && !pattern_operator_length(text, at); at++) {
        size_t group = pattern_group_length(text, at);
        if (group)
            at += group - 1;
        else if (text.start[at] == ' ')
            return memchr(text.start + at, '(', text.length - at) ||
                   memchr(text.start + at, '<', text.length - at);
    }
    return false;
}

/* The letters of what comes before the name, as `const char *` does in `const char *name(int)`. */
static size_t count_type_letters(struct phrase text)
{
    size_t start = 0, letters = 0;
    for (size_t at = 1;
         at < text.length && text.start[at] != '(' && !pattern_operator_length(text, at - 1);
         at++) {
        char before = text.start[at - 1];
        bool follows_gap = strchr(" \t*&", before) && memchr(text.start, ' ', at);
        if (follows_gap && pattern_is_word_letter(text.start[at]))
            start = at;
        size_t group = pattern_group_length(text, at);
        at += group ? group - 1 : 0;
    }
    for (size_t at = 0; at < start; at++)
        letters += !strchr(" \t", text.start[at]);
    return letters;
}

/* Reports call a function that has no symbol by its module and address. */
static bool take_address(struct pattern *pattern)
{
    char *plus = strrchr(pattern->plain, '+'), *end;
    if (!plus || plus == pattern->plain || strncasecmp(plus, "+0x", strlen("+0x")) != 0)
        return true;
    uint64_t address = strtoull(plus + 1, &end, 16);
    if (*end || !address || pattern->module)
        return true;
    pattern->address = address;
    pattern->module = strndup(pattern->plain, (size_t)(plus - pattern->plain));
    return pattern->module;
}

bool pattern_make(struct pattern *pattern, struct phrase text)
{
    *pattern = (struct pattern){.typed = strndup(text.start, text.length)};
    pattern->excludes = phrase_take(&text, '!');
    pattern->is_global = text.length > strlen("::") && phrase_has_at(text, 0, "::");
    if (pattern->is_global)
        text = (struct phrase){text.start + strlen("::"), text.length - strlen("::")};
    const char *mark = memchr(text.start, '@', text.length);
    if (mark) {
        size_t length = (size_t)(mark - text.start);
        struct phrase module = phrase_trim((struct phrase){mark + 1, text.length - length - 1});
        pattern->module = strndup(module.start, module.length);
        text = phrase_trim((struct phrase){text.start, length});
    }
    pattern->has_return_type = has_return_type(text);
    pattern->plain = make_plain(text);
    pattern->clue = make_clue(text);
    if (!pattern->typed || !pattern->plain || !pattern->clue || (mark && !pattern->module))
        return false;
    size_t type_letters = pattern->has_return_type ? count_type_letters(text) : 0;
    pattern->name_start = type_letters < strlen(pattern->plain) ? type_letters : 0;
    if (!strpbrk(pattern->plain, "*?[\\"))
        return take_address(pattern);
    pattern->glob = make_glob(pattern->plain);
    return pattern->glob;
}

void pattern_free(struct pattern *pattern)
{
    free(pattern->typed);
    free(pattern->plain);
    free(pattern->glob);
    free(pattern->module);
    free(pattern->clue);
}

/* `libfftw3.so.3.6` also goes by `libfftw3.so.3`, `libfftw3.so`, `libfftw3` and `fftw3`. */
static bool names_file(const char *wanted, const char *path)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s", strchr(wanted, '/') ? path : basename(path));
    const char *suffix = strstr(basename(name), ".so");
    for (;;) {
        if (strcmp(wanted, name) == 0 || fnmatch(wanted, name, 0) == 0 ||
            (has_prefix(name, "lib") && strcmp(wanted, name + 3) == 0))
            return true;
        char *dot = strrchr(name, '.');
        if (!suffix || !dot || dot < suffix)
            return false;
        *dot = '\0';
    }
}

bool pattern_covers_module(const struct pattern *pattern, const char *path, bool is_program)
{
    const char *wanted = pattern->module;
    if (!wanted || names_file(wanted, path) ||
        (is_program && spelling_matches(wanted, strlen(wanted), "executable")))
        return true;
    /* Either may be a link, or relative. */
    char real[PATH_MAX], real_wanted[PATH_MAX];
    if (!realpath(path, real))
        return false;
    return names_file(wanted, real) ||
           (strchr(wanted, '/') && realpath(wanted, real_wanted) && strcmp(real, real_wanted) == 0);
}

bool pattern_may_match(const struct pattern *pattern, const char *symbol)
{
    return !pattern->address && strcasestr(symbol, pattern->clue);
}

static enum match better(enum match one, enum match other)
{
    return one > other ? one : other;
}

static enum match match_text(const struct pattern *pattern, const char *text, bool ignore_case)
{
    if ((ignore_case ? strcasecmp : strcmp)(pattern->plain, text) == 0)
        return MATCH_EXACT;
    bool matches =
        pattern->glob && fnmatch(pattern->glob, text, ignore_case ? FNM_CASEFOLD : 0) == 0;
    return matches ? MATCH_BY_WILDCARD : MATCH_NONE;
}

static enum match match_up_to(const struct pattern *pattern, struct outline *outline, size_t end,
                              bool ignore_case)
{
    char cut = outline->text[end];
    outline->text[end] = '\0';
    enum match match = MATCH_NONE;
    if (pattern->has_return_type && outline->starts[0])
        match = match_text(pattern, outline->text, ignore_case);
    for (size_t i = 0; i < (pattern->is_global ? 1 : outline->start_count); i++)
        match = better(match, match_text(pattern, outline->text + outline->starts[i], ignore_case));
    outline->text[end] = cut;
    return match;
}

static enum match match_outline(const struct pattern *pattern, struct outline *outline,
                                bool ignore_case)
{
    enum match match = match_up_to(pattern, outline, outline->length, ignore_case);
    if (outline->qualifiers < outline->length)
        match = better(match, match_up_to(pattern, outline, outline->qualifiers, ignore_case));
    if (outline->parameters < outline->qualifiers)
        match = better(match, match_up_to(pattern, outline, outline->parameters, ignore_case));
    return match;
}

/* The symbols of C and Fortran have no parameters, so any that are typed are right. */
static bool matches_but_for_parameters(const struct pattern *pattern, const struct name *name)
{
    const struct outline *bare = &name->bare;
    size_t length = strcspn(pattern->plain, "(");
    if (bare->parameters < bare->length || !pattern->plain[length])
        return false;
    for (size_t i = 0; i < bare->start_count; i++)
        if (bare->length - bare->starts[i] == length &&
            (name->is_fortran ? strncasecmp : strncmp)(pattern->plain, bare->text + bare->starts[i],
                                                       length) == 0)
            return true;
    return false;
}

bool pattern_names_class_of(const struct pattern *pattern, const struct name *name)
{
    const struct outline *bare = &name->bare;
    if (pattern->glob || strchr(pattern->plain, '(') || bare->start_count < 2)
        return false;
    const char *scope = bare->text + bare->starts[bare->start_count - 2];
    const char *last = bare->text + bare->starts[bare->start_count - 1];
    size_t length = (size_t)(last - scope) - strlen("::");
    if (last + length != bare->text + bare->parameters || strncmp(scope, last, length) != 0)
        return false;
    return !strstr(pattern->plain, "::") && strncmp(pattern->plain, last, length) == 0;
}

enum match pattern_match(const struct pattern *pattern, const char *symbol, struct name *name)
{
    if (strcmp(pattern->plain, symbol) == 0 || matches_but_for_parameters(pattern, name))
        return MATCH_EXACT;
    enum match match = match_outline(pattern, &name->full, name->is_fortran);
    if (strcmp(name->full.text, name->bare.text) != 0)
        match = better(match, match_outline(pattern, &name->bare, name->is_fortran));
    /* Every C++ symbol starts with _Z, so `_*` does not ask for mangled names. */
    bool is_mangled = has_prefix(pattern->plain, "_Z") || strstr(pattern->plain, "_MOD_");
    return is_mangled ? better(match, match_text(pattern, symbol, false)) : match;
}
