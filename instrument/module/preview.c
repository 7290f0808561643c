#include "instrument/module/preview.h"

#include "instrument/choose/brevity.h"
#include "instrument/choose/choice.h"
#include "instrument/choose/misses.h"
#include "instrument/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char no_memory[] = "memory ran out";

/* A file, whose survey is made once it is needed. */
struct subject {
    struct symbol_table table;
    struct survey *survey;
    const char *problem;
};

static void close_subject(struct subject *subject)
{
    if (subject->survey)
        survey_free(subject->survey);
    symbol_table_free(&subject->table);
}

static const char *objection_to(struct subject *subject, const struct chosen *chosen)
{
    const struct binary *file = &subject->table.file;
    if (chosen->objection)
        return chosen->objection;
    if (!subject->survey && !subject->problem)
        subject->survey = survey_make(file->bytes, file->size, &subject->problem);
    if (!subject->survey)
        return subject->problem;
    const struct symbol *symbol = &chosen->symbol;
    struct plan plan;
    enum verdict verdict =
        plan_function(subject->survey, symbol->address, symbol->size, symbol->name, &plan);
    return verdict == VERDICT_SAFE ? NULL : verdict_reason(verdict);
}

/* Names come from files, and may hold anything. */
static void print_safely(FILE *out, const char *text)
{
    for (const unsigned char *letter = (const void *)text; *letter; letter++) {
        bool is_wide_control = letter[0] == 0xc2 && letter[1] >= 0x80 && letter[1] < 0xa0;
        fputc(*letter < ' ' || *letter == 0x7f || is_wide_control ? '?' : *letter, out);
        letter += is_wide_control;
    }
}

static void print_problem(const char *text)
{
    fflush(stdout);
    fputs("pmpiprof: ", stderr);
    print_safely(stderr, text);
    fputc('\n', stderr);
}

/* As a file of patterns has it. */
static void print_function(const struct symbol_table *table, const struct chosen *chosen)
{
    char *name = choice_name(table, &chosen->symbol);
    const char *symbol = chosen->symbol.name, *suffix = symbol + name_stem_length(symbol);
    fputs(chosen->objection ? "# " : "", stdout);
    print_safely(stdout, name ? name : symbol);
    if (*suffix == '.') {
        fputs(" [clone ", stdout);
        print_safely(stdout, suffix);
        putchar(']');
    }
    if (chosen->objection)
        printf(" is left alone, because %s", chosen->objection);
    putchar('\n');
    free(name);
}

struct totals {
    size_t patched, left_alone;
};

static void print_choice(struct subject *subject, struct choice *choice, struct totals *totals)
{
    size_t patched = 0;
    for (size_t i = 0; i < choice->count; i++) {
        choice->functions[i].objection = objection_to(subject, &choice->functions[i]);
        patched += !choice->functions[i].objection;
    }
    fputs("# ", stdout);
    print_safely(stdout, subject->table.path);
    printf(": %zu to patch, %zu left alone\n", patched, choice->count - patched);
    for (int alone = 0; alone <= 1; alone++)
        for (size_t i = 0; i < choice->count; i++)
            if ((choice->functions[i].objection != NULL) == alone)
                print_function(&subject->table, &choice->functions[i]);
    totals->patched += patched;
    totals->left_alone += choice->count - patched;
}

static bool list_file(struct pattern_set *set, const char *path, bool is_program,
                      struct totals *totals)
{
    struct subject subject = {0};
    struct choice choice = {0};
    const char *problem = symbol_table_read(&subject.table, path, is_program);
    if (!problem && !choice_make(&choice, set, &subject.table))
        problem = no_memory;
    if (problem) {
        char text[2 * PATH_MAX];
        snprintf(text, sizeof text, "cannot read the functions of %s: %s", path, problem);
        print_problem(text);
    } else if (choice.count) {
        print_choice(&subject, &choice, totals);
    }
    choice_free(&choice);
    close_subject(&subject);
    return !problem;
}

bool preview_list(struct pattern_set *set, char *const paths[], size_t count)
{
    struct totals totals = {0};
    bool all_read = true;
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || !choice_library_objection(paths[i])) &&
            pattern_set_covers_module(set, paths[i], i == 0))
            all_read &= list_file(set, paths[i], i == 0, &totals);
    printf("# In all: %zu to patch, %zu left alone\n", totals.patched, totals.left_alone);
    return misses_explain(set, paths, count, print_problem) == 0 && all_read;
}

/* One clone that is worth patching is enough. */
static const char *judge_choice(struct subject *subject, const struct choice *choice)
{
    const char *objection = "its file no longer has it";
    for (size_t i = 0; objection && i < choice->count; i++) {
        objection = objection_to(subject, &choice->functions[i]);
        if (!objection && brevity_is_certain(subject->table.file, &choice->functions[i].symbol))
            objection = "it has no loop and no call, so a visit is too brief to time";
    }
    return objection;
}

static const char *judge_pattern(struct subject *subject, const char *text)
{
    struct pattern_set set = {0};
    struct choice choice = {0};
    const char *objection = "its name cannot be written as a pattern";
    if (!pattern_set_read(&set, text, "") && set.count == 1)
        objection = choice_make(&choice, &set, &subject->table) ? judge_choice(subject, &choice)
                                                                : no_memory;
    choice_free(&choice);
    pattern_set_free(&set);
    return objection;
}

/* A file that is not on this machine raises no objection. */
void preview_judge(const char *path, struct opinion *opinions, size_t count)
{
    struct subject subject = {0};
    const char *objection = choice_library_objection(path);
    bool is_known = !objection && !symbol_table_read(&subject.table, path, false);
    for (size_t i = 0; i < count; i++)
        opinions[i].objection = is_known ? judge_pattern(&subject, opinions[i].pattern) : objection;
    close_subject(&subject);
}
