#include "core/recipes.h"
#include "core/settings_table.h"
#include "tools/manual/sections.h"

struct entry {
    char usage[SETTING_USAGE_SIZE], variable[SETTING_NAME_SIZE];
    char description[SETTING_DESCRIPTION_SIZE];
};

static struct entry entry_at(size_t index)
{
    struct entry entry;
    setting_usage(&settings_table[index], entry.usage);
    setting_variable(&settings_table[index], entry.variable);
    setting_describe(&settings_table[index], entry.description);
    return entry;
}

static void write_roff_text(FILE *out, const char *text)
{
    for (; *text; text++)
        if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\\')
            fputs("\\e", out);
        else
            fputc(*text, out);
}

void write_settings_roff(FILE *out)
{
    for (size_t i = 0; i < settings_count; i++) {
        struct entry entry = entry_at(i);
        fputs(".TP\n\\fB", out);
        write_roff_text(out, entry.usage);
        fprintf(out, "\\fR, \\fB%s\\fR\n\\&", entry.variable);
        write_roff_text(out, entry.description);
        fputc('\n', out);
    }
}

void write_settings(FILE *out)
{
    fputs("| Flag | Variable | Meaning |\n| --- | --- | --- |\n", out);
    for (size_t i = 0; i < settings_count; i++) {
        struct entry entry = entry_at(i);
        fprintf(out, "| `%s` | `%s` | %s |\n", entry.usage, entry.variable, entry.description);
    }
}

void write_recipes(FILE *out)
{
    fputs("| Recipe | Question | Sets |\n| --- | --- | --- |\n", out);
    for (size_t i = 0; i < recipe_count; i++)
        fprintf(out, "| `%s` | %s | `%s` |\n", recipes[i].name, recipes[i].question,
                recipes[i].settings);
}
