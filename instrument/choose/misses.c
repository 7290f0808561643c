#include "instrument/choose/misses.h"

#include "core/compiler.h"
#include "core/pattern_list.h"
#include "core/spelling.h"
#include "instrument/choose/choice.h"
#include "instrument/choose/nearness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXPLAINED = 8, MOST_NEAR = 3, SHOWN_SIZE = 160, TEXT_SIZE = 1024 };

struct near {
    unsigned distance;
    char name[SHOWN_SIZE];
};

/* What the files tell of a pattern that matched nothing. */
struct miss {
    const struct pattern *pattern;
    struct likeness likeness;
    bool covers_this_file, covers_any_file, is_in_debug_information;
    bool is_scope;           /* of some function */
    char nested[SHOWN_SIZE]; /* a function inside another that has its last name; or empty */
    const char *stripped;    /* a file that it was meant for, or null */
    const char *other_file;  /* one where it would match, or null */
    char other[SHOWN_SIZE];  /* the function there */
    struct near near[MOST_NEAR + 1];
    size_t near_count;
};

static void shorten(char shown[SHOWN_SIZE], const char *name)
{
    if (snprintf(shown, SHOWN_SIZE, "%s", name) >= SHOWN_SIZE)
        memcpy(shown + SHOWN_SIZE - sizeof "...", "...", sizeof "...");
}

/* Of equally near ones, those that come first stay: the program's own. */
static void note_near(struct miss *miss, unsigned distance, const char *name)
{
    struct near near = {.distance = distance};
    shorten(near.name, name);
    for (size_t i = 0; i < miss->near_count; i++)
        if (strcmp(miss->near[i].name, near.name) == 0)
            return;
    size_t place = miss->near_count;
    for (; place > 0 && miss->near[place - 1].distance > distance; place--)
        miss->near[place] = miss->near[place - 1];
    miss->near[place] = near;
    miss->near_count += miss->near_count < MOST_NEAR;
}

static void consider(struct miss *miss, const char *path, bool is_spared, const char *symbol,
                     struct name *name)
{
    if (!miss->other_file && pattern_may_match(miss->pattern, symbol) &&
        pattern_match(miss->pattern, symbol, name)) {
        miss->other_file = path;
        shorten(miss->other, name->shown);
    }
    if (!miss->covers_this_file || is_spared)
        return;
    miss->is_scope |= nearness_is_scope(&miss->likeness, name);
    if (miss->likeness.scopes && name_nesting_length(symbol) &&
        strcasecmp(name->shown, miss->likeness.typed + miss->likeness.last) == 0)
        shorten(miss->nested, name->shown);
    unsigned distance = nearness_of(&miss->likeness, name);
    if (distance != NEARNESS_FAR)
        note_near(miss, distance, name->shown);
}

static void consider_file(struct miss *miss, const struct symbol_table *table, bool is_spared)
{
    miss->covers_this_file = pattern_covers_module(miss->pattern, table->path, table->is_program);
    if (!miss->covers_this_file)
        return;
    miss->covers_any_file = true;
    if (!miss->stripped && table->is_stripped && (table->is_program || miss->pattern->module))
        miss->stripped = table->path;
    const char *last = miss->likeness.typed + miss->likeness.last;
    if (!is_spared && *last && !miss->pattern->glob && symbol_table_debug_mentions(table, last))
        miss->is_in_debug_information = true;
}

static void search_file(struct miss *misses, size_t count, const char *path, bool is_program)
{
    struct symbol_table table;
    symbol_table_read(&table, path, is_program);
    bool is_spared = !is_program && choice_library_objection(path);
    for (size_t k = 0; k < count; k++)
        consider_file(&misses[k], &table, is_spared);
    for (size_t i = 0; i < table.count; i++) {
        const char *symbol = table.symbols[i].name;
        struct name name = {0};
        bool is_wanted = false;
        for (size_t k = 0; k < count && !is_wanted; k++)
            is_wanted = nearness_is_possible(&misses[k].likeness, symbol);
        if (is_wanted && table.symbols[i].size && name_role(symbol) != SYMBOL_HELPER &&
            name_make(&name, symbol))
            for (size_t k = 0; k < count; k++)
                consider(&misses[k], path, is_spared, symbol, &name);
        name_free(&name);
    }
    symbol_table_free(&table);
}

PRINTF_LIKE(2, 3) static void add(char text[TEXT_SIZE], const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

static void add_other_file(char text[TEXT_SIZE], const struct miss *miss)
{
    const char *objection = choice_library_objection(miss->other_file);
    add(text, ". %s is in %s", miss->other, basename(miss->other_file));
    if (objection)
        add(text, ", and is left alone, because %s", objection);
}

static bool has_namesake(const struct miss *miss)
{
    return miss->near_count && miss->near[0].distance == 0;
}

static void add_causes(char text[TEXT_SIZE], const struct miss *miss)
{
    const struct near *near = miss->near;
    for (size_t i = 0; i < miss->near_count && near[i].distance <= near[0].distance + 1; i++)
        add(text, "%s%s", i ? "; " : ". Nearest: ", near[i].name);
    if (has_namesake(miss))
        return;
    bool is_a_slip = miss->near_count && near[0].distance <= NEARNESS_ONE_SLIP;
    if (miss->is_in_debug_information)
        add(text, ". The debug information has that name. If it is a function's, that was probably "
                  "inlined everywhere: mark it noinline, or name its caller");
    else if (miss->stripped && !is_a_slip)
        add(text, ". %s is stripped, so only the functions that it exports have names",
            basename(miss->stripped));
    else if (!miss->near_count)
        add(text, ". No name is near. A function that was inlined everywhere has none");
}

static void add_nearest_file(char text[TEXT_SIZE], const char *module, char *const paths[],
                             size_t count)
{
    add(text, ". Neither the program nor a library is called %s", module);
    char nearest[SHOWN_SIZE] = "", name[SHOWN_SIZE];
    for (size_t i = 0; i < count; i++) {
        shorten(name, basename(paths[i]));
        name[strcspn(name, ".")] = '\0';
        const char *const pair[] = {nearest, name};
        if (!*nearest || spelling_nearest(module, pair, COUNT_OF(pair)) == name)
            shorten(nearest, name);
    }
    if (*nearest)
        add(text, " (did you mean %s?)", nearest);
}

static void explain(const struct miss *miss, char *const paths[], size_t count,
                    void (*say)(const char *text))
{
    char text[TEXT_SIZE] = "", shown[SHOWN_SIZE];
    shorten(shown, miss->pattern->typed);
    add(text, "no function to instrument matches '%s'", shown);
    if (!miss->covers_any_file)
        add_nearest_file(text, miss->pattern->module, paths, count);
    if (miss->is_scope && !has_namesake(miss))
        add(text, ". That is a class, namespace or module. For its functions, write %s::*",
            miss->likeness.typed);
    else if (*miss->nested && !has_namesake(miss))
        add(text, ". A procedure inside another goes by its own name alone: write %s",
            miss->nested);
    else if (miss->other_file && !has_namesake(miss) && strcmp(miss->pattern->plain, "*") != 0)
        add_other_file(text, miss);
    else if (miss->covers_any_file)
        add_causes(text, miss);
    say(text);
}

static void explain_constructors(const struct pattern *pattern, void (*say)(const char *text))
{
    char text[TEXT_SIZE] = "", shown[SHOWN_SIZE];
    shorten(shown, pattern->plain);
    add(text, "the pattern '%s' chooses only constructors. For the whole class, write %s::*", shown,
        shown);
    say(text);
}

size_t misses_explain(const struct pattern_set *set, char *const paths[], size_t count,
                      void (*say)(const char *text))
{
    struct miss misses[MOST_EXPLAINED];
    char rest[TEXT_SIZE] = "";
    size_t missed = 0;
    for (const struct pattern *pattern = set->patterns; pattern < set->patterns + set->count;
         pattern++) {
        if (pattern->has_matched && !pattern->has_matched_more && !pattern->excludes &&
            !pattern->address)
            explain_constructors(pattern, say);
        if (pattern->has_matched || pattern->excludes)
            continue;
        if (missed < MOST_EXPLAINED)
            misses[missed] = (struct miss){.pattern = pattern, .likeness = likeness_of(pattern)};
        else
            add(rest, "%s'%s'", *rest ? ", " : "", pattern->typed);
        missed++;
    }
    size_t explained = missed < MOST_EXPLAINED ? missed : MOST_EXPLAINED;
    for (size_t i = 0; explained && i < count; i++)
        search_file(misses, explained, paths[i], i == 0);
    for (size_t i = 0; i < explained; i++)
        explain(&misses[i], paths, count, say);
    if (*rest) {
        char text[TEXT_SIZE] = "";
        add(text, "no function to instrument matches %zu more of the patterns: %s",
            missed - explained, rest);
        say(text);
    }
    return missed;
}
