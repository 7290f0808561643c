#include "instrument/choose/pattern_set.h"

#include "core/array.h"
#include "core/compiler.h"
#include "core/pattern_list.h"
#include "core/prefix.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PRINTF_LIKE(2, 3) static const char *fail(struct pattern_set *set, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(set->problem, sizeof set->problem, format, arguments);
    va_end(arguments);
    return set->problem;
}

/* Text from a web page or a word processor has other spaces than ASCII's, some with no width. */
static size_t make_spaces_plain(char *text, size_t length)
{
    static const struct {
        const char *bytes;
        bool has_width;
    } spaces[] = {{"\u00a0", true},  {"\u2002", true}, {"\u2003", true}, {"\u2007", true},
                  {"\u2009", true},  {"\u202f", true}, {"\u3000", true}, {"\u200b", false},
                  {"\u2060", false}, {"\ufeff", false}};
    size_t kept = 0;
    for (size_t at = 0; at < length;) {
        size_t i = 0;
        while (i < COUNT_OF(spaces) && !has_prefix(text + at, spaces[i].bytes))
            i++;
        if (i == COUNT_OF(spaces)) {
            text[kept++] = text[at++];
            continue;
        }
        at += strlen(spaces[i].bytes);
        if (spaces[i].has_width)
            text[kept++] = ' ';
    }
    return kept;
}

static const char *add_plain_list(struct pattern_set *set, struct phrase list, const char *file)
{
    for (struct phrase text; pattern_list_next(&list, &text);) {
        char shown[PHRASE_SHOWN_SIZE];
        if (pattern_problem(text))
            return fail(set, "the pattern '%s'%s%s %s", phrase_show(text, shown),
                        *file ? " in " : "", file, pattern_problem(text));
        if (set->count == PATTERNS_MOST)
            return fail(set, "there are over %d patterns. Use wildcards", PATTERNS_MOST);
        struct pattern *grown =
            array_reserve(set->patterns, &set->capacity, set->count + 1, sizeof *grown);
        if (grown)
            set->patterns = grown;
        if (!grown || !pattern_make(&set->patterns[set->count++], text))
            return fail(set, "there is no memory for the patterns");
    }
    return NULL;
}

static const char *add_list(struct pattern_set *set, struct phrase list, const char *file)
{
    char *text = strndup(list.start, list.length);
    if (!text)
        return fail(set, "there is no memory for the patterns");
    const char *problem =
        add_plain_list(set, (struct phrase){text, make_spaces_plain(text, list.length)}, file);
    free(text);
    return problem;
}

static const char *add_stream(struct pattern_set *set, FILE *stream, const char *file)
{
    char *bytes = malloc(PATTERN_FILE_MOST_BYTES + 1);
    size_t size = bytes ? fread(bytes, 1, PATTERN_FILE_MOST_BYTES + 1, stream) : 0;
    const char *problem;
    if (!bytes || ferror(stream))
        problem = fail(set, "cannot read %s: %s", file, strerror(errno));
    else if (memchr(bytes, '\0', size))
        problem = fail(set, "%s is not text in ASCII or UTF-8", file);
    else if (size > PATTERN_FILE_MOST_BYTES)
        problem = fail(set, "%s has over 1 MiB of patterns. Use wildcards", file);
    else
        problem = add_list(set, (struct phrase){bytes, size}, file);
    free(bytes);
    return problem;
}

static const char *add_file(struct pattern_set *set, const char *file)
{
    FILE *stream = fopen(file, "re");
    if (!stream)
        return fail(set, "cannot read %s: %s", file, strerror(errno));
    const char *problem = add_stream(set, stream, file);
    fclose(stream);
    return problem;
}

const char *pattern_set_read(struct pattern_set *set, const char *list, const char *file)
{
    if (add_list(set, phrase_of(list), "") || (*file && add_file(set, file)))
        return set->problem;
    for (size_t i = 0; i < set->count; i++)
        if (!set->patterns[i].excludes)
            return NULL;
    if (set->count)
        return fail(set, "every pattern excludes. Add one that chooses, such as *@executable");
    return fail(set, "there is no pattern%s%s", *file ? " in " : "", file);
}

void pattern_set_free(struct pattern_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        pattern_free(&set->patterns[i]);
    free(set->patterns);
    *set = (struct pattern_set){0};
}

bool pattern_set_covers_module(const struct pattern_set *set, const char *path, bool is_program)
{
    for (size_t i = 0; i < set->count; i++)
        if (!set->patterns[i].excludes &&
            pattern_covers_module(&set->patterns[i], path, is_program))
            return true;
    return false;
}
