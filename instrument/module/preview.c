#include "instrument/module/preview.h"

#include "core/array.h"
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

struct row {
    char *name;
    const char *symbol, *objection;
};

/* As a file of patterns has it. */
static void print_row(const struct row *row)
{
    const char *suffix =
        row->symbol + name_stem_length(row->symbol) + name_nesting_length(row->symbol);
    fputs(row->objection ? "# " : "", stdout);
    print_safely(stdout, row->name);
    if (*suffix == '.') {
        fputs(" [clone ", stdout);
        print_safely(stdout, suffix);
        putchar(']');
    }
    if (row->objection)
        printf(" is left alone, because %s", row->objection);
    putchar('\n');
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = COMPARE(a->objection != NULL, b->objection != NULL);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->symbol, b->symbol);
}

struct totals {
    size_t patched, left_alone;
};

static void print_rows(const char *path, struct row *rows, size_t count, struct totals *totals)
{
    qsort(rows, count, sizeof *rows, compare_rows);
    size_t patched = 0;
    while (patched < count && !rows[patched].objection)
        patched++;
    fputs("# ", stdout);
    print_safely(stdout, path);
    printf(": %zu to patch, %zu left alone\n", patched, count - patched);
    for (size_t i = 0; i < count; i++)
        print_row(&rows[i]);
    totals->patched += patched;
    totals->left_alone += count - patched;
}

/* False if memory is short. */
static bool print_choice(struct subject *subject, const struct choice *choice,
                         struct totals *totals)
{
    struct row *rows = array_create(choice->count, sizeof *rows);
    bool is_whole = rows;
    for (size_t i = 0; is_whole && i < choice->count; i++) {
        const struct chosen *chosen = &choice->functions[i];
        rows[i] = (struct row){choice_name(&subject->table, &chosen->symbol), chosen->symbol.name,
                               objection_to(subject, chosen)};
        is_whole = rows[i].name;
    }
    if (is_whole && choice->count)
        print_rows(subject->table.path, rows, choice->count, totals);
    for (size_t i = 0; rows && i < choice->count; i++)
        free(rows[i].name);
    free(rows);
    return is_whole;
}

static bool list_file(struct pattern_set *set, const char *path, bool is_program,
                      struct totals *totals)
{
    struct subject subject = {0};
    struct choice choice = {0};
    const char *problem = symbol_table_read(&subject.table, path, is_program);
    if (!problem &&
        !(choice_make(&choice, set, &subject.table) && print_choice(&subject, &choice, totals)))
        problem = no_memory;
    if (problem) {
        char text[2 * PATH_MAX];
        snprintf(text, sizeof text, "cannot read the functions of %s: %s", path, problem);
        print_problem(text);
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
